#include "compiler/isel/Demand.h"

#include "mlir/IR/Iterators.h"

using namespace mlir;

namespace nttc::isel {

/// Whether the borrow out of a difference's `width` bytes is its sign, which then comes cheaply.
static bool borrowIsSign(Value value, unsigned width, const RangeMap &ranges) {
  auto difference = value.getDefiningOp<zq::SubOp>();
  Interval bytes{0, maxOfBytes(width)};
  return difference && bytes.contains(ranges.at(difference.getLhs())) &&
         bytes.contains(ranges.at(difference.getRhs()));
}

std::optional<Masking> Masking::of(Operation *op, const RangeMap &ranges) {
  for (unsigned side = 0; isa<zq::MulOp>(op) && side < 2; ++side) {
    Value bit = op->getOperand(side);
    Value number = op->getOperand(1 - side);
    if (ranges.at(bit) != Interval{0, 1})
      continue;
    if (auto negative = bit.getDefiningOp<zq::SubOp>();
        negative && bit.hasOneUse() && ranges.at(negative.getLhs()) == Interval::of(0))
      return Masking{number, negative.getRhs()};
    // A doubling is one shift. In a transform, the product is faster as a part of its sum.
    if (ranges.at(number).isPoint() && ranges.at(number).lo > 2 &&
        llvm::none_of(op->getParentOfType<func::FuncOp>().getOps<zq::SweepOp>(),
                      [](zq::SweepOp sweep) { return sweep.getButterflies() != 0; }))
      return Masking{number, bit};
  }
  return std::nullopt;
}

Demand demandedBytes(func::FuncOp function, const RangeMap &ranges) {
  constexpr unsigned kAll = 16;
  Demand demand;
  auto need = [&](Value value, unsigned bytes) {
    demand[value] = std::max(demand.lookup(value), std::min(bytes, ranges.at(value).bytes()));
  };
  function.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (auto store = dyn_cast<zq::StoreOp>(op))
      need(store.getValue(), kAll);
    if (auto window = dyn_cast<zq::WindowOp>(op))
      need(window.getDistance(), kAll);
    unsigned width = op->getNumResults() == 1 ? demand.lookup(op->getResult(0)) : 0;
    if (width == 0 || ranges.at(op->getResult(0)).isPoint())
      return;
    if (const std::optional<Masking> masking = Masking::of(op, ranges)) {
      need(masking->number, width);
      need(masking->choice, 1);
    } else if (isa<zq::AddOp, zq::SubOp, zq::MulOp, zq::AndOp>(op)) {
      for (Value operand : op->getOperands())
        need(operand, width);
    } else if (auto shift = dyn_cast<zq::ShrOp>(op)) {
      need(shift.getValue(), width + (shift.getBy() + 7) / 8);
      if (const unsigned whole = shift.getBy() / 8; borrowIsSign(shift.getValue(), whole, ranges))
        demand[shift.getValue()] = std::max(demand[shift.getValue()], whole + 1);
    } else if (isa<zq::LookupOp, zq::LiftOp>(op)) {
      Value operand = op->getOperand(0);
      need(operand, kAll);
      unsigned whole = ranges.at(op->getResult(0)).bytes();
      if (isa<zq::LiftOp>(op) && borrowIsSign(operand, whole, ranges))
        demand[operand] = std::max(demand[operand], whole + 1);
    }
  });
  return demand;
}

DenseSet<Operation *> fusedTerms(func::FuncOp function, const RangeMap &ranges,
                                 const Demand &demand) {
  DenseSet<Operation *> fused;
  DenseSet<Operation *> open;
  // A term may have been given fewer bytes than its sum has. Its own terms can then stand in for it
  // only if they are whole, as those of a sum of products without a negative part are.
  DenseSet<Operation *> whole;
  auto fuses = [&](Operation *sum, Value term) {
    Operation *op = term.getDefiningOp();
    return open.contains(op) &&
           (whole.contains(op) || demand.lookup(term) >= demand.lookup(sum->getResult(0)));
  };
  auto isWhole = [&](Value term) {
    Operation *op = term.getDefiningOp();
    return ranges.at(term).lo >= 0 && (whole.contains(op) || !fused.contains(op));
  };
  function.walk([&](Operation *op) {
    // Past a load or a store, a term would hold its operands in registers for too long.
    if (!isPure(op) || op->getNumRegions() != 0 || op->hasTrait<OpTrait::IsTerminator>())
      open.clear();
    if (Masking::of(op, ranges))
      return;
    if (isa<zq::AddOp, zq::SubOp>(op))
      for (Value operand : op->getOperands())
        if (fuses(op, operand))
          fused.insert(operand.getDefiningOp());
    if (isa<zq::MulOp>(op) || (isa<zq::AddOp>(op) && llvm::all_of(op->getOperands(), isWhole)))
      whole.insert(op);
    if (isa<zq::AddOp, zq::SubOp, zq::MulOp>(op) && op->hasOneUse() &&
        !ranges.at(op->getResult(0)).isPoint())
      open.insert(op);
  });
  return fused;
}

} // namespace nttc::isel
