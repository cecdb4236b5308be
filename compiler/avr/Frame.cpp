// The prologue and the epilogue.
#include "compiler/avr/Passes.h"

using namespace mlir;

namespace nttc::avr {
namespace {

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

} // namespace

void insertFrame(func::FuncOp function) {
  RegisterSet written = 0;
  function.walk([&](Operation *op) { written |= writtenBy(op); });
  SmallVector<unsigned> saved;
  for (unsigned reg = 0; reg < kRegisterCount; ++reg)
    if (contains(written & kCalleeSaved, reg))
      saved.push_back(reg);
  Block &entry = function.front();
  int32_t frameBytes = 0;
  for (FrameOp frame : entry.getOps<FrameOp>())
    frameBytes += static_cast<int32_t>(frame.getBytes());

  OpBuilder builder = OpBuilder::atBlockBegin(&entry);
  const Location location = function.getLoc();
  const NamedAttribute activity(kActivityAttr, builder.getStringAttr("calls"));
  const DictionaryAttr calls = builder.getDictionaryAttr(activity);
  for (const unsigned reg : saved)
    PushOp::create(builder, location, reg)->setDiscardableAttrs(calls);
  if (frameBytes != 0)
    MoveStackOp::create(builder, location, -frameBytes);

  builder.setInsertionPoint(entry.getTerminator());
  if (frameBytes != 0)
    MoveStackOp::create(builder, location, frameBytes);
  for (const unsigned reg : llvm::reverse(saved))
    PopOp::create(builder, location, reg)->setDiscardableAttrs(calls);
}

} // namespace nttc::avr
