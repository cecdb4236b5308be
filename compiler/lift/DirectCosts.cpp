#include "compiler/lift/DirectCosts.h"

#include "compiler/lowering/Target.h"
#include "compiler/ntt/DirectProducts.h"

using namespace mlir;

namespace nttc::lift {
namespace {

/// Each product of two bytes that reaches the sum, and a carry into each byte above it.
int64_t termCycles(const lowering::Estimates &machine, const ntt::ToeplitzShape &shape) {
  int64_t cycles = 0;
  for (unsigned low = 0; low < shape.matrixBytes; ++low)
    for (unsigned place = low; place < std::min(low + shape.vectorBytes, shape.sumBytes); ++place)
      cycles +=
          machine.multiplyCycles + int64_t{machine.prices.addition} * (shape.sumBytes - place);
  return cycles;
}

DirectCost costOf(const lowering::Estimates &machine, ntt::RingAttr ring,
                  const ntt::ToeplitzShape &shape, unsigned halvings) {
  const bool reduces = !llvm::isPowerOf2_64(ring.getQ());
  const int64_t access = machine.prices.access;
  const int64_t sums = 4 * int64_t{machine.prices.addition};
  const int64_t word = shape.vectorBytes;
  const int64_t entry = shape.matrixBytes;
  const int64_t leaf = llvm::divideCeil(shape.rows, 1U << halvings);
  const int64_t runs = llvm::divideCeil(
      leaf, std::max<int64_t>(1, (machine.rowBytes - word) / (shape.sumBytes + entry)));
  int64_t cycles = (shape.isInlined ? 0 : machine.callCycles) +
                   leaf * (leaf * termCycles(machine, shape) + runs * access * (word + entry) +
                           access * (word + entry) +
                           (reduces ? machine.longReductionCycles * shape.sumBytes : 0));
  // A halving makes 9 accesses to words and 7 to entries, and 3 sums of each, for each half row.
  const int64_t perRow = (9 * access + sums) * word + (7 * access + sums) * entry +
                         (reduces ? 3 * machine.shortReductionCycles * (word + entry - 1) : 0);
  for (unsigned level = 0; level < halvings; ++level)
    cycles = 3 * cycles + machine.callCycles + (leaf << level) * perRow;
  const int64_t stack = int64_t{ring.getN()} * (3 * word + 5 * entry);
  return {shape.matrices * cycles + (shape.isInlined ? 1 : 2) * machine.callCycles +
              4 * access * stack / 2,
          stack};
}

} // namespace

DirectCost directCostOf(const Sum &sum, function_ref<Interval(Value)> rangeOf) {
  const ntt::RingAttr ring = sum.ring();
  const int64_t polyBytes = int64_t{ring.getN()} * std::max(2U, bytesOf(ring.getQ()));
  const lowering::Estimates &machine = lowering::targetOf(sum.root.getDefiningOp()).estimates();
  DirectCost total;
  for (const Term &product : sum.products) {
    const Interval range = std::ranges::min({rangeOf(product.lhs), rangeOf(product.rhs)}, {},
                                            [](Interval each) { return each.hi - each.lo; });
    DirectCost best{std::numeric_limits<int64_t>::max()};
    for (const unsigned halvings : ntt::halvingsFor(ring))
      if (const DirectCost cost =
              costOf(machine, ring, ntt::toeplitzShape(ring, range, halvings), halvings);
          cost.cycles < best.cycles)
        best = cost;
    // Each further product is added to those before.
    total.cycles += best.cycles + (total.cycles == 0 ? 0 : 2 * polyBytes * machine.prices.access);
    total.stack = std::max(total.stack, best.stack);
  }
  return total;
}

int64_t sparseTermCycles(Value other, Interval range, unsigned terms) {
  const ntt::RingAttr ring = cast<ntt::PolyType>(other.getType()).getRing();
  const Prices &prices = lowering::targetOf(other.getDefiningOp()).estimates().prices;
  const Int entry = std::min<Int>(range.hi - range.lo, ring.getQ() - 1);
  const Int sum = llvm::isPowerOf2_64(ring.getQ()) ? std::min<Int>(entry * terms, ring.getQ() - 1)
                                                   : entry * terms;
  return int64_t{ring.getN()} * (prices.access * bytesOf(entry) + prices.addition * bytesOf(sum));
}

int64_t sparseProductCycles(Value other, Interval range, unsigned terms) {
  const Prices &prices = lowering::targetOf(other.getDefiningOp()).estimates().prices;
  // A term is loaded, becomes a distance, which is stored and loaded, and opens a window.
  const int64_t setUp = 6 * prices.access + 2 * prices.byteProduct + 8 * prices.addition;
  return terms * (setUp + sparseTermCycles(other, range, terms));
}

} // namespace nttc::lift
