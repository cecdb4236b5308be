#include "compiler/zq/Passes.h"
#include "dialects/Attributes.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

namespace nttc::zq {
namespace {

std::string nameOf(BufferType type) {
  return (stringifyFormat(type.getFormat()) + Twine(type.getSize())).str();
}

void defineCopy(OpBuilder &builder, Location location, StringRef name, BufferType from,
                BufferType to) {
  auto function =
      func::FuncOp::create(builder, location, name, builder.getFunctionType({to, from}, {}));
  function.setPrivate();
  function->setAttr(kDocAttr, builder.getStrArrayAttr({"converts one row of values"}));
  // The proof of each caller shows that what it copies fits the target.
  Interval range = from.capacity().meet(to.capacity());
  function.setArgAttr(1, kRangeAttr, RangeAttr::get(builder.getContext(), range));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  for (uint64_t index = 0; index < from.getCount(); ++index) {
    Value value = LoadOp::create(builder, location, function.getArgument(1), ValueRange(),
                                 ArrayRef<int64_t>(), index, 1);
    StoreOp::create(builder, location, value, function.getArgument(0), ValueRange(),
                    ArrayRef<int64_t>(), index, 2, static_cast<uint64_t>(range.hi));
  }
  func::ReturnOp::create(builder, location);
}

} // namespace

void outlineCopies(func::FuncOp function) {
  auto module = function->getParentOfType<ModuleOp>();
  auto prefix = module->getAttrOfType<StringAttr>(kPrefixAttr);
  function.walk([&](CopyOp copy) {
    auto row = [&](BufferType type) {
      return BufferType::get(copy.getContext(), copy.getCount(), type.getFormat(), type.getSize());
    };
    BufferType from = row(copy.getSource().getType());
    BufferType to = row(copy.getTarget().getType());
    std::string name = (prefix ? prefix.str() + "_" : "") + std::to_string(copy.getCount()) + "x" +
                       nameOf(from) + "_to_" + nameOf(to);
    if (!prefix)
      name.insert(0, "copy_");
    if (!module.lookupSymbol(name)) {
      OpBuilder builder(function);
      defineCopy(builder, copy.getLoc(), name, from, to);
    }
    copy.setCallee(name);
  });
}

} // namespace nttc::zq
