// An instruction that overwrites its operand needs a copy if the operand lives on. Where only its
// carry is used, a comparison gives the same carry and overwrites nothing.
#include "compiler/avr/Passes.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace nttc::avr {
namespace {

bool isUsedAfter(Value value, Operation *op) {
  Block &block = *op->getBlock();
  return value.getParentBlock() != &block || llvm::any_of(value.getUsers(), [&](Operation *user) {
           return op->isBeforeInBlock(block.findAncestorOpInBlock(*user));
         });
}

Operation *createComparison(Operation *op) {
  OpBuilder builder(op);
  const Location at = op->getLoc();
  const auto constant = [&](uint8_t value) -> Value { return ConstOp::create(builder, at, value); };
  return llvm::TypeSwitch<Operation *, Operation *>(op)
      .Case([&](SubOp sub) { return CpOp::create(builder, at, sub.getLhs(), sub.getRhs()); })
      .Case([&](SbcOp sbc) {
        return CpcOp::create(builder, at, sbc.getLhs(), sbc.getRhs(), sbc.getCarryIn());
      })
      .Case([&](SubiOp subi) { return CpiOp::create(builder, at, subi.getLhs(), subi.getImm()); })
      .Case([&](SbciOp sbci) {
        return CpcOp::create(builder, at, sbci.getLhs(), constant(sbci.getImm()),
                             sbci.getCarryIn());
      })
      .Case([&](LslOp lsl) { return CpOp::create(builder, at, constant(127), lsl.getInput()); })
      .Case([&](NegOp neg) { return CpOp::create(builder, at, constant(0), neg.getInput()); });
}

} // namespace

void formComparisons(func::FuncOp function) {
  SmallVector<Operation *> candidates;
  function.walk([&](Operation *op) {
    if (isa<SubOp, SbcOp, SubiOp, SbciOp, LslOp, NegOp>(op) && op->getResult(0).use_empty() &&
        (isUsedAfter(op->getOperand(0), op) || op->getOperand(0).getDefiningOp<ConstOp>()))
      candidates.push_back(op);
  });
  for (Operation *op : candidates) {
    Operation *comparison = createComparison(op);
    comparison->setDiscardableAttrs(op->getRawDictionaryAttrs());
    op->getResult(1).replaceAllUsesWith(comparison->getResult(0));
    op->erase();
  }
}

} // namespace nttc::avr
