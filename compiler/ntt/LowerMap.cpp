// Rounding and comparison without a division or a branch.
#include "compiler/math/Modular.h"
#include "compiler/ntt/LoopNest.h"
#include "compiler/strategies/Routine.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

/// 1 if x is at least `threshold`: the carry out of an addition.
Num atLeast(Num x, Int threshold) {
  unsigned bits = 8 * bytesOf(std::max(x.range().hi, threshold));
  return (x + (powerOfTwo(bits) - threshold)) >> bits;
}

Num within(Num x, Interval range) {
  if (range.hi < range.lo)
    return x.constant(0);
  return (atLeast(x, range.lo) - atLeast(x, range.hi + 1)).low(1);
}

Num compress(Num x, unsigned bits, int64_t q) {
  if (auto step = static_cast<uint64_t>(q >> bits); llvm::isPowerOf2_64(q))
    return ((x + static_cast<Int>(step / 2)) >> std::countr_zero(step)).low(bits);
  if (bits == 1)
    return within(x, {ceilDiv(q, 4), ceilDiv(3 * q, 4) - 1});
  // x 2^d / q lies at least 1 / 2q from a tie, and rounding the factor errs by less than that. For
  // an even q it may be a tie, or else is 1 / q from one, so the factor is rounded up.
  unsigned precision = 8 * bytesOf(static_cast<Int>(q) * q);
  Int factor = (powerOfTwo(precision + bits) + (q % 2 == 0 ? q - 1 : q / 2)) / q;
  return ((x * factor + powerOfTwo(precision - 1)) >> precision).low(bits);
}

/// |u| + |v| < h exactly if |u + v| < h and |u - v| < h.
Num decodePair(Num x, Num y, int64_t q) {
  Int half = (q - 1) / 2;
  Interval near{half + 1, 3 * half - 1};
  return within(x + y, near) * within(x + 2 * half - y, near);
}

/// floor(x / divisor), by a reciprocal that is just long enough to be exact.
Num byReciprocal(Num x, Int divisor) {
  unsigned precision = 0;
  while ((ceilDiv(powerOfTwo(precision), divisor) * divisor - powerOfTwo(precision)) *
             x.range().hi >=
         powerOfTwo(precision))
    precision += 8;
  return (x * ceilDiv(powerOfTwo(precision), divisor)) >> precision;
}

/// floor(x / divisor).
Num divide(Num x, Int divisor) {
  const unsigned zeros = std::countr_zero(static_cast<uint64_t>(divisor));
  if (divisor >> zeros == 1)
    return x >> zeros;
  // Dropping whole bytes first shortens the product, but the proof then takes each quotient alone.
  const unsigned dropped = x.range().hi / divisor < 256 ? zeros / 8 * 8 : 0;
  return byReciprocal(x >> dropped, divisor >> dropped);
}

/// x modulo `count`, for x from -1 to count + 1.
Num wrap(Num x, Int count) {
  if (count == 1)
    return x.constant(0);
  if (std::has_single_bit(static_cast<uint64_t>(count)))
    return x & (count - 1);
  x = (x - count).lift(count);
  return x.range().lo < 0 ? x.lift(count) : x;
}

/// The representative of x in (-q/2, q/2], modulo m into (-m/2, m/2].
Num centredRemainder(Num x, Int m, int64_t q) {
  const Int below = (m - 1) / 2;
  if (Interval{-below, m / 2}.contains(x.range()))
    return x;
  if (q % m == 0 || x.range().hi <= q / 2) {
    x = x + (below - floorDiv(std::min<Int>(x.range().lo + below, 0), m) * m);
  } else {
    // From the least representative up, and then from a multiple of m below that.
    const Int least = -((q - 1) / 2);
    x = (x - (q + least)).lift(q) + residue(least + below, m);
  }
  if (std::has_single_bit(static_cast<uint64_t>(m)))
    return (x & (m - 1)) - below;
  return x - byReciprocal(x, m) * m - below;
}

/// Half steps tell both the high bits and the sign of the low ones.
Num useHint(Num x, Num hint, Int step, Int count) {
  Num halves = divide(x + (step / 2 - 1), step / 2);
  return wrap((halves >> 1) + hint * halves.low(1) * 2 - hint, count);
}

} // namespace

Num isNonzero(Num x) {
  return Interval{-1, 1}.contains(x.range()) ? x.low(1) : atLeast(x.low(8 * x.range().bytes()), 1);
}

Value buildSigned(Value value, Interval range, LoopNest &nest) {
  const Interval raised = range - Interval::of(range.lo);
  value = nest.create<zq::ModAddOp>(value, nest.constant(-range.lo));
  value = nest.create<zq::ReduceOp>(value, static_cast<uint64_t>(raised.hi), zq::RangeAttr());
  return buildRoutine(nest.builder, nest.location, "centre on zero", "reduction", {{value, raised}},
                      [&](ArrayRef<Num> in) { return in[0] + range.lo; });
}

Value buildMap(MapOp map, ValueRange values, Interval range, LoopNest &nest) {
  int64_t q = map.getType().getRing().getQ();
  const Int step = map.getParameter();
  const unsigned bits = std::min<Int>(step, 31);
  const Int half = powerOfTwo(bits) / 2;
  auto body = [&](ArrayRef<Num> in) {
    switch (map.getKind()) {
    case MapKind::Compress:
      return compress(in[0], bits, q);
    case MapKind::Decompress:
      if (q % powerOfTwo(bits) == 0 || range.hi == 1)
        return in[0] * ((q + half) >> bits);
      return (in[0] * q + half) >> bits;
    case MapKind::Truncate:
      return in[0] >> bits;
    case MapKind::Recentre:
      return in[0] * powerOfTwo(bits) + half;
    case MapKind::Exceeds:
      return atLeast(in[0], ceilDiv(q, powerOfTwo(bits)));
    case MapKind::DecodePair:
      return decodePair(in[0], in[1], q);
    case MapKind::Nonzero:
      return isNonzero(in[0]);
    case MapKind::Power2Round:
      return (in[0] + (half - 1)) >> bits;
    case MapKind::HighBits:
      return wrap(divide(in[0] + (step / 2 - 1), step), (q - 1) / step);
    case MapKind::Low:
      return in[0].low(bits);
    case MapKind::Fit:
      return in[0].low(bitsOf(step));
    case MapKind::Mod:
      return centredRemainder(in[0], step, q);
    case MapKind::UseHint:
      return useHint(in[0], in[1], step, (q - 1) / step);
    }
    llvm_unreachable("every kind is handled");
  };
  auto operands =
      llvm::map_to_vector(values, [&](Value value) { return RoutineOperand{value, range}; });
  if (map.getHint())
    operands.back().range = {0, 1};
  return buildRoutine(nest.builder, map.getLoc(), stringifyMapKind(map.getKind()), "multiplication",
                      operands, body);
}

} // namespace nttc::ntt
