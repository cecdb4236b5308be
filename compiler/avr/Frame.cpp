// The prologue and the epilogue.
#include "compiler/avr/Frame.h"

#include "compiler/avr/Passes.h"

using namespace mlir;

namespace nttc::avr {
namespace {

constexpr StringLiteral kSavedByCallerAttr = "avr.saved_by_caller";
constexpr StringLiteral kImitatedFrameAttr = "avr.imitated_frame";

RegisterSet writtenBy(Operation *op) {
  if (auto movw = dyn_cast<MovwOp>(op))
    return pairAt(movw.getTo());
  if (auto mov = dyn_cast<MovOp>(op))
    return only(mov.getTo());
  if (auto ldi = dyn_cast<LdiOp>(op))
    return only(ldi.getTo());
  if (auto pop = dyn_cast<PopOp>(op))
    return only(pop.getTo());
  if (isa<ArgumentOp>(op) || op->getNumResults() == 0)
    return 0;
  const size_t bytes = llvm::count_if(op->getResultTypes(), llvm::IsaPred<ByteType>);
  RegisterSet written = 0;
  for (const int8_t reg : registersOf(op).take_back(bytes))
    written |= only(reg);
  return written;
}

/// The pushes of the prologue and the pops of the epilogue count as calls, and spills as moves.
bool isSave(Operation &op) {
  auto activity = dyn_cast_or_null<StringAttr>(op.getDiscardableAttr(kActivityAttr));
  return isa<PushOp, PopOp>(op) && activity && activity == "calls";
}

void saveOnly(func::FuncOp function, RegisterSet saved) {
  Block &entry = function.front();
  for (Operation &op : llvm::make_early_inc_range(entry))
    if (isSave(op))
      op.erase();
  OpBuilder builder(function);
  const StringAttr calls = builder.getStringAttr("calls");
  for (const unsigned reg : llvm::reverse(llvm::seq<unsigned>(kRegisterCount))) {
    if (!contains(saved, reg))
      continue;
    builder.setInsertionPointToStart(&entry);
    PushOp::create(builder, function.getLoc(), reg)->setDiscardableAttr(kActivityAttr, calls);
    builder.setInsertionPoint(entry.getTerminator());
    PopOp::create(builder, function.getLoc(), reg)->setDiscardableAttr(kActivityAttr, calls);
  }
}

} // namespace

void imitateFrame(func::FuncOp function, RegisterSet saved, unsigned bytes) {
  function->setAttr(kImitatedFrameAttr, Builder(function).getDenseI64ArrayAttr({saved, bytes}));
}

void insertFrame(func::FuncOp function) {
  Block &entry = function.front();
  auto imitated = function->getAttrOfType<DenseI64ArrayAttr>(kImitatedFrameAttr);
  RegisterSet written = imitated ? imitated[0] : 0;
  auto frameBytes = static_cast<int32_t>(imitated ? imitated[1] : 0);
  for (FrameOp frame : entry.getOps<FrameOp>())
    frameBytes += static_cast<int32_t>(frame.getBytes());
  if (frameBytes != 0) {
    OpBuilder builder = OpBuilder::atBlockBegin(&entry);
    MoveStackOp::create(builder, function.getLoc(), -frameBytes);
    builder.setInsertionPoint(entry.getTerminator());
    MoveStackOp::create(builder, function.getLoc(), frameBytes);
  }
  function.walk([&](Operation *op) { written |= writtenBy(op); });
  saveOnly(function, written & kCalleeSaved);
}

RegisterSet savedRegisters(func::FuncOp function) {
  RegisterSet saved = 0;
  for (Operation &op : function.getOps())
    if (isSave(op))
      saved |= writtenBy(&op);
  return saved;
}

RegisterSet savedByCaller(Operation *function) {
  auto saved = function ? function->getAttrOfType<IntegerAttr>(kSavedByCallerAttr) : nullptr;
  return saved ? saved.getInt() : 0;
}

void shareSaves(ModuleOp module) {
  SymbolTable symbols(module);
  llvm::MapVector<func::FuncOp, SetVector<func::FuncOp>> calleesOf;
  DenseMap<func::FuncOp, unsigned> callerCount;
  module.walk([&](InvokeOp call) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (calleesOf[call->getParentOfType<func::FuncOp>()].insert(callee))
      ++callerCount[callee];
  });
  for (auto &[caller, callees] : calleesOf) {
    // Only registers that the caller leaves alone, and that each of its calls would save anyway.
    RegisterSet shared = caller.isPublic() ? kCalleeSaved & ~savedRegisters(caller) : 0;
    for (func::FuncOp callee : callees)
      shared &=
          callee && callee.isPrivate() && callerCount[callee] == 1 ? savedRegisters(callee) : 0;
    caller.walk([&](ArgumentOp argument) { shared &= ~only(argument.getReg()); });
    if (shared == 0)
      continue;
    saveOnly(caller, savedRegisters(caller) | shared);
    for (const func::FuncOp callee : callees) {
      saveOnly(callee, savedRegisters(callee) & ~shared);
      callee->setAttr(kSavedByCallerAttr, Builder(module).getI64IntegerAttr(shared));
    }
  }
}

} // namespace nttc::avr
