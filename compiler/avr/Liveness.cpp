// Dead code and register pressure.
#include "compiler/avr/Passes.h"

using namespace mlir;

namespace nttc::avr {
namespace {

bool isDead(Operation &op) {
  // The frame pass still needs the size of a frame once pointers have replaced its uses.
  return op.getNumResults() != 0 && op.use_empty() && !isa<RepeatOp, StOp, FrameOp>(op);
}

bool needsRegister(Value value) {
  return isa<ByteType>(value.getType()) && !value.getDefiningOp<ConstOp>();
}

} // namespace

void removeDeadCode(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    // A load that steps its pointer is kept by the use of that pointer.
    if (isDead(op))
      op.erase();
    else if (op.getNumRegions() != 0)
      removeDeadCode(op.getRegion(0).front());
  }
}

std::vector<unsigned> pressureBeforeEachOp(Block &block) {
  DenseSet<Value> live;
  // What comes from outside is needed again on the next turn.
  for (Operation &op : block)
    for (Value operand : op.getOperands())
      if (needsRegister(operand) && operand.getParentBlock() != &block)
        live.insert(operand);
  std::vector<unsigned> pressure;
  for (Operation &op : llvm::reverse(block)) {
    for (const Value result : op.getResults())
      live.erase(result);
    for (const Value operand : op.getOperands())
      if (needsRegister(operand))
        live.insert(operand);
    pressure.push_back(live.size() + (isa<MulOp, MulsOp, MulsuOp>(op) ? 2 : 0));
  }
  std::ranges::reverse(pressure);
  return pressure;
}

unsigned peakPressure(Block &block) {
  return block.empty() ? 0 : std::ranges::max(pressureBeforeEachOp(block));
}

bool isLight(func::FuncOp function) {
  constexpr unsigned kMostPressure = 14;
  const auto check = [](Operation *op) -> WalkResult {
    if (auto loop = dyn_cast<LoopOp>(op))
      return success(peakPressure(*loop.getBody()) <= kMostPressure);
    auto sweep = dyn_cast<SweepOp>(op);
    return success(sweep ? sweep.getButterflies() == 0 : !isa<CallOp, LayersOp>(op));
  };
  return !function.walk(check).wasInterrupted();
}

} // namespace nttc::avr
