// Only the C compiler knows how large a frame is, so each function notes at run time where its own
// ends. The names that this calls are those of runtime/common/portable/wipe.h.
#include "compiler/c/Passes.h"
#include "compiler/c/Term.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace nttc::c {
namespace {

Type stackUseType(MLIRContext *context) { return emitc::OpaqueType::get(context, "StackUse"); }

/// Gives it a last argument, in which it notes its frame.
void measureFrame(emitc::FuncOp function) {
  const Type type = emitc::PointerType::get(stackUseType(function.getContext()));
  Value use = function.front().addArgument(type, function.getLoc());
  auto builder = OpBuilder::atBlockBegin(&function.front());
  function.setFunctionType(
      builder.getFunctionType(function.front().getArgumentTypes(), function.getResultTypes()));
  emitc::CallOpaqueOp::create(builder, function.getLoc(), TypeRange(), "noteFrame", use);
}

/// A new function takes the name of the measured `body`, calls it, and wipes what it has used.
void wrap(emitc::FuncOp body) {
  OpBuilder builder(body.getContext());
  builder.setInsertionPointAfter(body);
  Writer writer(builder, body.getLoc());
  const ArrayRef<Type> types = body.getArgumentTypes().drop_back();
  auto wrapper = writer.create<emitc::FuncOp>(body.getName(), builder.getFunctionType(types, {}));
  wrapper.setSpecifiersAttr(builder.getStrArrayAttr({"WIPING"}));
  const StringAttr name = builder.getStringAttr(privateName(body.getName(), "Body"));
  (void)SymbolTable::replaceAllSymbolUses(body, name, body->getParentOp());
  body.setSymNameAttr(name);
  body.setSpecifiersAttr(builder.getStrArrayAttr({"static", "UNMERGED"}));

  Block *block = builder.createBlock(&wrapper.getBody(), {}, types,
                                     SmallVector<Location>(types.size(), writer.location));
  Value variable =
      writer.create<emitc::VariableOp>(emitc::LValueType::get(stackUseType(body.getContext())),
                                       builder.getAttr<emitc::OpaqueAttr>("{stackEnd(), 0}"));
  Value use = writer.create<emitc::AddressOfOp>(body.getArgumentTypes().back(), variable);
  SmallVector<Value> arguments(block->getArguments());
  arguments.push_back(use);
  writer.create<emitc::CallOp>(body, arguments);
  writer.create<emitc::CallOpaqueOp>(TypeRange(), "wipeUsedStack", use);
  writer.create<emitc::ReturnOp>(Value());
}

} // namespace

void wipeStack(ModuleOp module) {
  const SymbolTable symbols(module);
  auto calleeOf = [&](emitc::CallOp call) {
    return symbols.lookup<emitc::FuncOp>(call.getCallee());
  };
  llvm::SetVector<emitc::FuncOp> measured;
  for (auto function : module.getOps<emitc::FuncOp>())
    if (function->removeAttr(kWipesAttr))
      measured.insert(function);
  for (size_t next = 0; next < measured.size(); ++next)
    measured[next]->walk([&](emitc::CallOp call) { measured.insert(calleeOf(call)); });
  llvm::for_each(measured, measureFrame);

  module.walk([&](emitc::CallOp call) {
    if (!measured.contains(calleeOf(call)))
      return;
    auto caller = call->getParentOfType<emitc::FuncOp>();
    OpBuilder builder(call);
    Value use = measured.contains(caller)
                    ? Value(caller.getArguments().back())
                    : emitc::LiteralOp::create(builder, call.getLoc(),
                                               calleeOf(call).getArgumentTypes().back(), "NULL");
    call.getOperandsMutable().append(use);
  });
  for (emitc::FuncOp function : measured)
    if (!function.getSpecifiers())
      wrap(function);
}

} // namespace nttc::c
