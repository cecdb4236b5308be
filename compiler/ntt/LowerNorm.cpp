#include "compiler/ntt/LowerNorm.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

constexpr unsigned kWidestMask = 62;
/// Any number of smaller terms can be summed within that mask.
constexpr unsigned kWidestTerm = 48;

/// x, or 0 if it is negative: its bytes times the borrow out of them.
Num positivePart(Num x) {
  const unsigned bytes = bytesOf(std::max({x.range().hi, -x.range().lo - 1, Int{1}}));
  const unsigned bits = std::min(8 * bytes, kWidestMask);
  Num raised = x + powerOfTwo(bits);
  return (raised >> bits) * raised.low(bits);
}

/// Bounds cannot see that a choice between two values is one of them, so a mask tells them.
Num atMost(Num x, Int max) { return x.low(bitsOf(max)); }

Num magnitude(Num x, int64_t q) {
  const Interval range = x.range();
  if (range.lo < 0)
    return atMost(positivePart(x) * 2 - x, std::max(range.hi, -range.lo));
  return range.hi <= q / 2 ? x : atMost(x - positivePart(x + x - q), q / 2);
}

} // namespace

Tally::Tally(NormOp norm, View result, LoopNest &nest)
    : kind(norm.getKind()), q(norm.getType().getRing().getQ()), result(std::move(result)),
      nest(nest), limit(kind == NormKind::Max ? powerOfTwo(bitsOf(q / 2)) - 1 : maxOfBytes(4)) {
  this->result.grid = {};
  nest.store(nest.constant(0), this->result, 0, limit).setCarried(true);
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
    return atMost(in[1] + positivePart(in[0] - in[1]), std::max(a.range.hi, b.range.hi));
  });
}

RoutineOperand Tally::saturate(RoutineOperand sum) {
  return apply("saturate", sum, [&](ArrayRef<Num> in) {
    return atMost(in[0] - positivePart(in[0] - limit), limit);
  });
}

void Tally::add(Value value, std::optional<Interval> read) {
  RoutineOperand term{value, read.value_or(Interval{})};
  if (!read || read->isPoint() ||
      !Interval{-(q - 1) / 2, read->lo < 0 ? q / 2 : q - 1}.contains(*read))
    term = {nest.create<zq::ReduceOp>(value, q - 1, zq::RangeAttr()), {0, q - 1}};
  if (kind == NormKind::Weight)
    term = apply("flag a value that is not zero", term,
                 [](ArrayRef<Num> in) { return isNonzero(in[0]); });
  else
    term = apply("take the magnitude", term, [&](ArrayRef<Num> in) { return magnitude(in[0], q); });
  if (kind == NormKind::Squared)
    term = apply("square", term, [](ArrayRef<Num> in) { return in[0] * in[0]; });
  if (bitsOf(term.range.hi) > kWidestTerm)
    term = saturate(term);
  pending = pending ? join(*pending, term) : term;
}

void Tally::flush() {
  if (!pending)
    return;
  RoutineOperand total = join({nest.load(result, 0), {0, limit}}, *pending);
  if (kind != NormKind::Max)
    total = saturate(total);
  nest.store(total.value, result, 0, limit);
  pending.reset();
}

} // namespace nttc::ntt
