#include "compiler/ntt/LowerNorm.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

constexpr unsigned kWidestMask = 62;
/// Any number of smaller terms can be summed within that mask.
constexpr unsigned kWidestTerm = 48;

/// Where a sum of so many magnitudes needs no further byte, an exact bound spares their carries.
constexpr Int kTermsInATurn = 8;

constexpr Int kLargestNorm = maxOfBytes(4);

/// x if it is negative and otherwise 0, in its low `bytes`. Its sign is the mask for them.
Num negativePart(Num x, unsigned bytes) {
  return (x.constant(0) - (x >> (8 * bytes))) * x.low(std::min(8 * bytes, kWidestMask));
}

/// a - b if that is negative and otherwise 0, in the low bytes that hold both.
Num shortfall(Num a, Num b) {
  return negativePart(a - b, bytesOf(std::max({a.range().hi, b.range().hi, Int{1}})));
}

/// Bounds cannot see that a choice between two values is one of them, so a mask tells them. One of
/// whole bytes costs nothing.
Num atMost(Num x, Int max, bool isTight) { return x.low(isTight ? bitsOf(max) : 8 * bytesOf(max)); }

Num magnitude(Num x, int64_t q, NormKind kind) {
  const Interval range = x.range();
  const Int max = std::min<Int>(std::max(range.hi, -range.lo), q / 2);
  const bool isTight = kind == NormKind::Squared ||
                       (kind == NormKind::Sum && bytesOf(max * kTermsInATurn) == bytesOf(max));
  if (range.lo >= 0) {
    const Num opposite = (x.constant(q) - x).low(8 * bytesOf(q - 1));
    return range.hi == max ? x : atMost(x + shortfall(opposite, x), max, isTight);
  }
  if (max == 1)
    return x.low(1);
  const Num negative = negativePart(x, range.bytes());
  return atMost(x - negative - negative, max, isTight);
}

} // namespace

Tally::Tally(NormOp norm, unsigned count, View result, LoopNest &nest)
    : kind(norm.getKind()), q(norm.getType().getRing().getQ()), count(count),
      result(std::move(result)), nest(nest) {
  this->result.grid = {};
  zero = nest.store(nest.constant(0), this->result, 0, 0);
}

RoutineOperand Tally::apply(StringRef title, ArrayRef<RoutineOperand> operands, RoutineBody body) {
  Interval range;
  Value value =
      buildRoutine(nest.builder, nest.location, title, "addition", operands, [&](ArrayRef<Num> in) {
        Num out = body(in);
        range = out.range();
        return out;
      });
  return {value, range};
}

RoutineOperand Tally::join(RoutineOperand a, RoutineOperand b) {
  if (kind != NormKind::Max)
    return apply("add to a norm", {a, b}, [](ArrayRef<Num> in) { return in[0] + in[1]; });
  return apply("take the larger", {a, b}, [&](ArrayRef<Num> in) {
    return atMost(in[0] - shortfall(in[0], in[1]), std::max(a.range.hi, b.range.hi), false);
  });
}

RoutineOperand Tally::saturate(RoutineOperand sum) {
  return apply("saturate", sum, [&](ArrayRef<Num> in) {
    return atMost(in[0] + shortfall(in[0].constant(kLargestNorm), in[0]), kLargestNorm, false);
  });
}

void Tally::add(Value value, std::optional<Interval> bounds) {
  RoutineOperand term{value, bounds.value_or(Interval{})};
  const bool isCentred = kind != NormKind::Weight && term.range.lo < 0;
  if (term.range.isPoint() ||
      !(isCentred ? Interval{-(q - 1) / 2, q / 2} : Interval{1 - q, q - 1}).contains(term.range))
    term = {nest.create<zq::ReduceOp>(value, q - 1, zq::RangeAttr()), {0, q - 1}};
  if (kind == NormKind::Weight)
    term = apply("flag a value that is not zero", term,
                 [](ArrayRef<Num> in) { return isNonzero(in[0]); });
  else
    term = apply("take the magnitude", term,
                 [&](ArrayRef<Num> in) { return magnitude(in[0], q, kind); });
  if (kind == NormKind::Squared)
    term = apply("square", term,
                 [](ArrayRef<Num> in) { return in[0].range().hi == 1 ? in[0] : in[0] * in[0]; });
  if (bitsOf(term.range.hi) > kWidestTerm)
    term = saturate(term);
  pending = pending ? join(*pending, term) : term;
}

void Tally::flush(unsigned length) {
  if (!pending)
    return;
  RoutineOperand total = *std::exchange(pending, std::nullopt);
  const bool isFirst = zero != nullptr;
  if (isFirst) {
    most = kind == NormKind::Max ? total.range.hi : ceilDiv(total.range.hi, length) * count;
    limit = std::min(kLargestNorm, maxOfBytes(std::max(1U, bytesOf(most))));
    zero.setMax(limit);
    zero.setCarried(true);
  }
  const bool starts = isFirst && zero->getBlock() == nest.builder.getInsertionBlock();
  if (starts)
    zero.erase();
  else
    total = join({nest.load(result, 0), {0, limit}}, total);
  zero = nullptr;
  if (total.range.hi > limit)
    total = most > limit ? saturate(total)
                         : apply("drop a carry that cannot occur", total,
                                 [&](ArrayRef<Num> in) { return in[0] & limit; });
  nest.store(total.value, result, 0, limit).setCarried(starts);
}

} // namespace nttc::ntt
