#include "compiler/ntt/Steps.h"

#include "dialects/Attributes.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

Value cloneTree(OpBuilder &builder, Value value, IRMapping &mapping) {
  if (!mapping.contains(value)) {
    for (Value operand : value.getDefiningOp()->getOperands())
      cloneTree(builder, operand, mapping);
    builder.clone(*value.getDefiningOp(), mapping);
  }
  return mapping.lookup(value);
}

/// Whether `copy` does to what it reads what the chain of ops from `input` to `value` does.
bool isSameChain(Value copy, Value value, Value input) {
  if (copy.getType() != value.getType())
    return false;
  Operation *theirs = copy.getDefiningOp();
  Operation *ours = value.getDefiningOp();
  if (value == input)
    return isa<ReadOp>(theirs);
  // A transform's only attribute is a wish for its bounds.
  return theirs->getName() == ours->getName() &&
         (isa<ForwardOp, InverseOp>(ours) ||
          theirs->getAttrDictionary() == ours->getAttrDictionary()) &&
         isSameChain(theirs->getOperand(0), ours->getOperand(0), input);
}

/// The kinds of work that a kernel may be named after, from the least telling to the most.
enum class Rank : uint8_t {
  Copy,
  Constant,
  Scale,
  Sum,
  Conversion,
  Map,
  Norm,
  Move,
  Product,
  Inversion,
  Transform
};

using Purpose = std::pair<Rank, StringRef>;

Purpose purposeOf(Operation &op) {
  return llvm::TypeSwitch<Operation *, Purpose>(&op)
      .Case([](ConstantOp) { return Purpose{Rank::Constant, "constant"}; })
      .Case([](ScaleOp) { return Purpose{Rank::Scale, "scale"}; })
      .Case<AddOp, SubOp>([](auto) { return Purpose{Rank::Sum, "sum"}; })
      .Case([](EmbedOp) { return Purpose{Rank::Conversion, "convert_to"}; })
      .Case([](MapOp map) { return Purpose{Rank::Map, stringifyMapKind(map.getKind())}; })
      .Case([](NormOp) { return Purpose{Rank::Norm, "norm"}; })
      .Case([](ResizeOp resize) {
        const bool pads = ringOf(resize.getValue()).getN() < ringOf(resize).getN();
        return Purpose{Rank::Move, pads ? "pad" : "fold"};
      })
      .Case([](SubstituteOp move) {
        return Purpose{Rank::Move, move.getPower() == 1 ? "rotate" : "automorphism"};
      })
      .Case([](MulOp) { return Purpose{Rank::Product, "product"}; })
      .Case([](ConvolveOp product) {
        if (!product.isSparse())
          return Purpose{Rank::Product, "product"};
        return Purpose{Rank::Product, isOne(product.getRhs()) ? "expand_sparse" : "sparse_product"};
      })
      .Case([](InvertOp) { return Purpose{Rank::Inversion, "inv"}; })
      .Case([](ForwardOp) { return Purpose{Rank::Transform, "ntt"}; })
      .Case([](InverseOp) { return Purpose{Rank::Transform, "intt"}; })
      .Default(Purpose{Rank::Copy, "copy"});
}

/// What the most costly op of a kernel does, and modulo what, as in `ntt_7681`.
std::string labelOf(func::FuncOp kernel) {
  const Purpose purpose = std::ranges::max(llvm::map_to_vector(kernel.getOps(), purposeOf));
  WriteOp write = *kernel.getOps<WriteOp>().begin();
  return (purpose.second + "_" + Twine(write.getValue().getType().getRing().getQ())).str();
}

} // namespace

unsigned periodOf(func::FuncOp function) {
  auto isNeeded = [](Operation *access) { return isa<WriteOp>(access) || !access->use_empty(); };
  unsigned period = 1;
  for (BlockArgument argument : function.getArguments())
    if (auto buffer = dyn_cast<zq::BufferType>(argument.getType());
        buffer && llvm::any_of(argument.getUsers(), isNeeded))
      period = std::max(period, buffer.period());
  return period;
}

void eraseNttOps(func::FuncOp function) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(function.front())))
    if (isa<NttDialect>(op.getDialect()))
      op.erase();
}

Interval argumentRange(func::FuncOp function, unsigned number) {
  auto range = function.getArgAttrOfType<zq::RangeAttr>(number, zq::kRangeAttr);
  return range ? range.getValue()
               : cast<zq::BufferType>(function.getArgument(number).getType()).capacity();
}

std::optional<Kernel> Steps::findTransform(Value value, Value input, zq::BufferType target, Int max,
                                           Home source) {
  SmallVector<Type> types{target};
  if (source.buffer)
    types.push_back(source.type());
  for (auto other : module.getOps<func::FuncOp>()) {
    std::optional<Kernel> kernel = other == function ? std::nullopt : Kernel::match(other);
    if (kernel && kernel->transform && other.getArgumentTypes() == ArrayRef(types) &&
        kernel->write.getMax() <= max && isSameChain(kernel->write.getValue(), value, input) &&
        (!source.buffer || argumentRange(other, 1).contains(source.range)))
      return kernel;
  }
  return std::nullopt;
}

Value Steps::pointerTo(const Home &home) {
  if (home.type() == home.buffer.getType())
    return home.buffer;
  return zq::ElementOp::create(builder, home.buffer.getLoc(), home.type(), home.buffer,
                               home.element);
}

void Steps::call(Kernel kernel, Value target, Home source) {
  SmallVector<Value> operands{target};
  if (kernel.function.getNumArguments() > 1)
    operands.push_back(pointerTo(source));
  func::CallOp::create(builder, function.getLoc(), kernel.function, operands);
}

void Steps::call(const Step &step) {
  Location location = step.value.getLoc();
  OwningOpRef<func::FuncOp> kernel =
      func::FuncOp::create(location, "", builder.getFunctionType(step.target.getType(), {}));
  OpBuilder inside = OpBuilder::atBlockEnd(kernel->addEntryBlock());
  SmallVector<Value> operands{step.target};
  // Each buffer takes one pointer, even if it is the target too, or a row of several inputs.
  DenseMap<Value, BlockArgument> arguments{{step.target, kernel->getArgument(0)}};
  IRMapping mapping;
  for (const auto &[input, home] : step.inputs) {
    bool isRow = llvm::any_of(llvm::make_second_range(step.inputs), [&](const Home &other) {
      return other.buffer == home.buffer && other.element != home.element;
    });
    BlockArgument &argument = arguments[home.buffer];
    if (!argument) {
      operands.push_back(isRow ? home.buffer : pointerTo(home));
      unsigned number = kernel->getNumArguments();
      std::ignore = kernel->insertArgument(number, operands.back().getType(), {}, location);
      argument = kernel->getArgument(number);
    }
    kernel->setArgAttr(argument.getArgNumber(), zq::kRangeAttr,
                       builder.getAttr<zq::RangeAttr>(home.range));
    mapping.map(input, ReadOp::create(inside, input.getLoc(), input.getType(), argument,
                                      isRow ? home.element : 0));
  }
  Value value = cloneTree(inside, step.value, mapping);
  WriteOp::create(inside, step.write ? step.write->getLoc() : location, value,
                  kernel->getArgument(0), static_cast<uint64_t>(step.max));
  func::ReturnOp::create(inside, location);
  func::CallOp::create(builder, location, adopt(std::move(kernel)), operands);
}

func::FuncOp Steps::adopt(OwningOpRef<func::FuncOp> kernel) {
  for (auto other : module.getOps<func::FuncOp>())
    if (other.isPrivate() && other.getFunctionType() == kernel->getFunctionType() &&
        other.getArgAttrsAttr() == kernel->getArgAttrsAttr() &&
        OperationEquivalence::isRegionEquivalentTo(&other.getBody(), &kernel->getBody(),
                                                   OperationEquivalence::IgnoreLocations))
      return other;
  const std::string stem = (function.getName() + "_" + labelOf(*kernel)).str();
  std::string name = stem;
  for (unsigned number = 2; module.lookupSymbol(name); ++number)
    name = stem + "_" + std::to_string(number);
  kernel->setName(name);
  kernel->setPrivate();
  (*kernel)->setAttr(kDocAttr,
                     builder.getStrArrayAttr({("a step of " + function.getName()).str()}));
  return cast<func::FuncOp>(OpBuilder(function).insert(kernel.release()));
}

} // namespace nttc::ntt
