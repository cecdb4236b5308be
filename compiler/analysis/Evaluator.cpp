#include "compiler/analysis/Evaluator.h"

#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;

namespace nttc {
namespace {

/// Longer columns reach their extremes together anyway, so their intervals are nearly exact.
constexpr size_t kFewRows = 16;
/// Forms stay below this many bits, which leaves room for their sums in 128.
constexpr unsigned kFormBits = 120;

unsigned magnitudeBits(Int value) { return bitsOf(value < 0 ? -value : value); }

bool productFits(Int a, Int b) { return magnitudeBits(a) + magnitudeBits(b) <= kFormBits; }

bool isLowMask(uint64_t mask) { return std::has_single_bit(mask + 1); }

Interval maskRange(Interval range, uint64_t mask) {
  unsigned bits = std::bit_width(mask);
  if ((range.lo >> bits) != (range.hi >> bits))
    return {0, mask};
  Int below = powerOfTwo(bits) - 1;
  // With one run of ones at the top, the mask rounds down and so keeps the order.
  if (llvm::isShiftedMask_64(mask))
    return {range.lo & mask, range.hi & mask};
  return {0, std::min<Int>(mask, range.hi & below)};
}

Interval lookupRange(ArrayRef<int64_t> values, Interval index) {
  // An index outside the table fails the proof, so what is returned for it does not matter.
  Interval within = index.meet({0, static_cast<Int>(values.size()) - 1});
  if (within.lo > within.hi)
    return {};
  return rangeOfValues(values.slice(within.lo, within.hi - within.lo + 1));
}

} // namespace

Interval rangeOfValues(ArrayRef<int64_t> values) {
  auto [least, most] = std::ranges::minmax_element(values);
  return {*least, *most};
}

Interval liftRange(Interval range, Int by) {
  if (range.lo >= 0)
    return range;
  Interval lifted{range.lo + by, std::min<Int>(range.hi, -1) + by};
  return range.hi < 0 ? lifted : lifted.join({0, range.hi});
}

Interval transfer(Operation *op, ArrayRef<Interval> in) {
  return llvm::TypeSwitch<Operation *, Interval>(op)
      .Case([&](zq::ConstantOp constant) { return Interval::of(constant.getInt()); })
      .Case([&](zq::AddOp) { return in[0] + in[1]; })
      .Case([&](zq::SubOp) { return in[0] - in[1]; })
      .Case([&](zq::MulOp) { return in[0] * in[1]; })
      .Case(
          [&](zq::ShrOp shr) { return Interval{in[0].lo >> shr.getBy(), in[0].hi >> shr.getBy()}; })
      .Case([&](zq::AndOp mask) { return maskRange(in[0], mask.getBy()); })
      .Case([&](zq::LiftOp lift) { return liftRange(in[0], lift.getBy()); })
      .Case([&](zq::LookupOp lookup) { return lookupRange(lookup.getValues(), in[0]); });
}

void Evaluator::clear() {
  unknowns.clear();
  facts.clear();
  droppedBits.clear();
}

Evaluator::Form Evaluator::unknown(Interval range) {
  if (range.isPoint())
    return {.constant = range.lo};
  unknowns.push_back(range);
  return {.weights = {{unknowns.size() - 1, 1}}};
}

void Evaluator::bind(Value value, Interval range) { facts[value] = {range, unknown(range)}; }

std::optional<Evaluator::Form> Evaluator::combine(const Form &a, Int timesA, const Form &b,
                                                  Int timesB) {
  Form sum{.shift = std::max(a.shift, b.shift)};
  for (auto [form, times] : {std::pair{&a, timesA}, std::pair{&b, timesB}}) {
    unsigned align = sum.shift - form->shift;
    if (magnitudeBits(times) + align > kFormBits)
      return std::nullopt;
    Int factor = times * powerOfTwo(align);
    if (!productFits(form->constant, factor))
      return std::nullopt;
    sum.constant += form->constant * factor;
    for (const auto &term : form->weights) {
      if (!productFits(term.second, factor))
        return std::nullopt;
      auto *same =
          llvm::find_if(sum.weights, [&](auto &other) { return other.first == term.first; });
      if (same == sum.weights.end())
        sum.weights.emplace_back(term.first, term.second * factor);
      else
        same->second += term.second * factor;
    }
  }
  return sum;
}

std::optional<Interval> Evaluator::bounds(const Form &form) const {
  Interval sum = Interval::of(form.constant);
  for (auto [index, weight] : form.weights) {
    Interval range = unknowns[index];
    if (!productFits(weight, range.lo) || !productFits(weight, range.hi))
      return std::nullopt;
    sum = sum + range * Interval::of(weight);
  }
  if (form.shift > kFormBits)
    return std::nullopt;
  return Interval{-(-sum.lo >> form.shift), sum.hi >> form.shift};
}

Evaluator::Form Evaluator::lowBits(Value value, unsigned bits) {
  auto [entry, isNew] = droppedBits.try_emplace({value, bits});
  if (!isNew)
    return entry->second;
  const Fact &fact = facts.at(value);
  Int high = fact.range.lo >> bits;
  std::optional<Form> exact;
  if (high == fact.range.hi >> bits)
    exact = combine(fact.form, 1, {.constant = high}, -powerOfTwo(bits));
  entry->second = exact ? *exact : unknown({0, powerOfTwo(bits) - 1});
  return entry->second;
}

std::optional<Evaluator::Form> Evaluator::formOf(Operation *op) {
  auto operand = [&](unsigned index) -> const Fact & { return facts.at(op->getOperand(index)); };
  if (isa<zq::AddOp, zq::SubOp>(op))
    return combine(operand(0).form, 1, operand(1).form, isa<zq::AddOp>(op) ? 1 : -1);
  if (isa<zq::MulOp>(op))
    for (unsigned side : {0U, 1U})
      if (operand(side).range.isPoint())
        return combine(operand(1 - side).form, operand(side).range.lo, {}, 0);
  if (auto shr = dyn_cast<zq::ShrOp>(op)) {
    std::optional<Form> kept =
        combine(operand(0).form, 1, lowBits(shr.getValue(), shr.getBy()), -1);
    if (kept)
      kept->shift += shr.getBy();
    return kept;
  }
  if (auto mask = dyn_cast<zq::AndOp>(op); mask && isLowMask(mask.getBy()))
    return lowBits(mask.getValue(), std::bit_width(mask.getBy()));
  return std::nullopt;
}

void Evaluator::visit(Operation *op) {
  SmallVector<Interval, 2> operands;
  for (Value operand : op->getOperands())
    operands.push_back(range(operand));
  Interval result = transfer(op, operands);
  std::optional<Form> form = result.isPoint() ? std::nullopt : formOf(op);
  std::optional<Interval> linear = form ? bounds(*form) : std::nullopt;
  if (form && linear)
    facts[op->getResult(0)] = {result.meet(*linear), *form};
  else
    bind(op->getResult(0), result);
}

/// The pieces of `range` on which its top byte is constant.
static SmallVector<Interval> splitByTopByte(Interval range) {
  if (range.lo < 0 || range.hi == 0)
    return {range};
  unsigned shift = 8 * (bytesOf(range.hi) - 1);
  SmallVector<Interval> pieces;
  for (Int top = range.lo >> shift; top <= range.hi >> shift; ++top)
    pieces.push_back(range.meet({top << shift, ((top + 1) << shift) - 1}));
  return pieces;
}

static void widen(RangeMap &ranges, Value value, Interval range) {
  auto [entry, isNew] = ranges.try_emplace(value, range);
  entry->second = entry->second.join(range);
}

/// With the top byte fixed, a quotient that is estimated from it is one number, so plain intervals
/// are exact. They are worked out for all pieces of one op at a time, which is what makes this
/// quick.
static void boundByTopByte(Block *body, ArrayRef<RoutineInput> inputs, RangeMap &ranges) {
  DenseMap<Value, SmallVector<Interval>> pieces;
  for (auto [argument, input] : llvm::zip(body->getArguments(), inputs)) {
    pieces[argument] = argument.getArgNumber() == 0 ? splitByTopByte(input.range)
                                                    : SmallVector<Interval>{input.range};
    widen(ranges, argument, input.range);
  }
  for (Operation &op : body->without_terminator()) {
    SmallVector<ArrayRef<Interval>, 2> columns;
    size_t count = 1;
    for (Value operand : op.getOperands())
      count = std::max(count, columns.emplace_back(pieces.at(operand)).size());
    SmallVector<Interval> results;
    SmallVector<Interval, 2> operands(columns.size());
    for (size_t piece = 0; piece < count; ++piece) {
      for (auto [operand, column] : llvm::zip(operands, columns))
        operand = column[column.size() == 1 ? 0 : piece];
      results.push_back(transfer(&op, operands));
    }
    widen(
        ranges, op.getResult(0),
        std::accumulate(results.begin(), results.end(), results[0], std::mem_fn(&Interval::join)));
    pieces[op.getResult(0)] = std::move(results);
  }
}

Interval boundRoutine(zq::RoutineOp routine, ArrayRef<RoutineInput> inputs, RangeMap *inner) {
  Block *body = routine.getBody();
  Value result = body->back().getOperand(0);
  RangeMap own;
  RangeMap &ranges = inner ? *inner : own;
  if (routine.getByTopByte()) {
    boundByTopByte(body, inputs, ranges);
    return ranges.at(result);
  }
  size_t rows = 0;
  for (const RoutineInput &input : inputs)
    rows = std::max(rows, input.rows.size());
  bool byRow = rows != 0 && (rows <= kFewRows || routine.getByRow());
  Evaluator evaluator;
  auto record = [&](Value value) {
    if (inner || value == result)
      widen(ranges, value, evaluator.range(value));
  };
  for (size_t row = 0; row < (byRow ? rows : 1); ++row) {
    evaluator.clear();
    for (auto [argument, input] : llvm::zip(body->getArguments(), inputs)) {
      evaluator.bind(argument,
                     byRow && !input.rows.empty() ? Interval::of(input.rows[row]) : input.range);
      record(argument);
    }
    for (Operation &op : body->without_terminator()) {
      evaluator.visit(&op);
      record(op.getResult(0));
    }
  }
  return ranges.at(result);
}

} // namespace nttc
