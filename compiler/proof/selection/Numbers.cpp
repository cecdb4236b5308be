#include "compiler/proof/selection/Numbers.h"

#include "compiler/proof/Remembered.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace nttc::proof {

static Integer weightOf(size_t byte) { return Integer::bit(8 * byte); }

/// Whether the top bit of its digits is its sign.
static bool isSigned(const Number &number) {
  Integer half = weightOf(number.digits.size()) / 2;
  return !number.digits.empty() && Range{-half, half - 1}.contains(number.range);
}

Value sourceOf(Value value) {
  if (auto routine = value.getDefiningOp<zq::RoutineOp>())
    return sourceOf(routine.getBody()->back().getOperand(0));
  auto argument = dyn_cast<BlockArgument>(value);
  return argument
             ? sourceOf(argument.getOwner()->getParentOp()->getOperand(argument.getArgNumber()))
             : value;
}

Polynomial Numbers::sumOf(ArrayRef<Node> digits) const {
  Polynomial sum;
  for (auto [place, digit] : llvm::enumerate(digits))
    sum.add(bytes.value(digit), weightOf(place));
  return sum;
}

Number Numbers::fromDigits(Digits digits, const Range &range) {
  Number number{std::move(digits), range};
  Integer above = weightOf(number.digits.size());
  Polynomial rest;
  if (Range high = range / above; high.isPoint())
    rest = Polynomial(high.lo);
  else if (isSigned(number))
    rest = bytes.value(bytes.signOf(number.digits.back())) * -1;
  else // Nothing ever asks for the bounds of this variable.
    rest = Polynomial::variable(bytes.unknown());
  number.exact = sumOf(number.digits).add(rest, above);
  return number;
}

Node Numbers::column(ValueRange indices, std::vector<uint8_t> values) {
  auto [least, most] = std::ranges::minmax(values);
  std::vector<const void *> loops;
  for (Value index : indices)
    loops.push_back(index.getAsOpaquePointer());
  auto [entry, isNew] = columns.try_emplace({std::move(loops), std::move(values)});
  if (isNew)
    entry->second = bytes.unknown(least, most);
  return entry->second;
}

Polynomial Numbers::fromOperands(Operation *op) {
  Polynomial lhs = of(op->getOperand(0)).exact;
  Polynomial rhs = of(op->getOperand(1)).exact;
  return isa<zq::MulOp>(op) ? lhs * rhs : lhs.add(rhs, isa<zq::AddOp>(op) ? 1 : -1);
}

Number Numbers::of(Value value) {
  value = sourceOf(value);
  Operation *op = value.getDefiningOp();
  Range range = *recordedRange(op);
  if (range.isPoint())
    return {{}, range, Polynomial(range.lo)};
  if (auto rows = dyn_cast<zq::ColumnOp>(op); rows && !proven.contains(value)) {
    Digits &digits = proven[value];
    while (weightOf(digits.size()) <= range.hi) {
      std::vector<uint8_t> plane;
      for (int64_t entry : rows.getValues())
        plane.push_back(entry >> (8 * digits.size()));
      digits.push_back(column(rows.getIndices(), std::move(plane)));
    }
  }
  if (!proven.contains(value) && isa<zq::AddOp, zq::SubOp, zq::MulOp>(op))
    return {{}, range, fromOperands(op)};
  return fromDigits(proven.lookup(value), range);
}

Number Numbers::hold(Value value, const Digits &digits) {
  conclude(digits, *recordedRange(value.getDefiningOp()));
  if (!digits.empty())
    proven[value] = digits;
  return of(value);
}

void Numbers::narrow(const Digits &digits, Range range) {
  for (Node digit : digits)
    bytes.learn(digit, std::exchange(range, range / 256));
  bytes.forgetEquations();
}

void Numbers::conclude(const Digits &digits, const Range &range) {
  narrow(digits, range);
  bytes.forgetBits();
  lastSum.reset();
}

/// Digits are a number's if they are congruent to it. Where both are known to be shorter, a
/// congruence in fewer bytes is enough: this is what lets a carry chain end early.
bool Numbers::vanishes(const Polynomial &difference, const Digits &digits,
                       const Range &range) const {
  size_t count = digits.size();
  while (count > 0 && bytes.range(digits[count - 1]) == Range{} &&
         Range{0, weightOf(count - 1) - 1}.contains(range))
    --count;
  Integer modulus = weightOf(count);
  // More may have been learnt about a variable since a polynomial took it up.
  auto current = [&](Node node) { return bytes.value(node); };
  return ((difference % modulus).substitute(current) % modulus).isZero();
}

bool Numbers::follow(SumOp sum) {
  const Number &previous = hinted.at(sum.getPrevious());
  Number next{llvm::map_to_vector<4>(sum.getDigits(), [&](Value digit) { return bytes[digit]; }),
              previous.range, previous.exact};
  Polynomial added;
  for (auto [index, hint] : llvm::enumerate(sum.getTerms())) {
    const Number &term = hinted.at(hint);
    Integer weight = weightOf(sum.getPosition() + index) * (sum.getNegative() ? -1 : 1);
    added.add(term.exact, weight);
    next.range = next.range + term.range * Range::of(weight);
  }
  next.exact.add(added);
  added.add(previous.digits.size() >= next.digits.size() ? sumOf(previous.digits) : previous.exact);
  if (!vanishes(sumOf(next.digits) - added, next.digits, next.range))
    return false;
  narrow(next.digits, next.range);
  lastSum = next;
  name(sum, std::move(next));
  return true;
}

bool Numbers::follow(Operation *hint) {
  if (auto sum = dyn_cast<SumOp>(hint))
    return follow(sum);
  if (auto byte = dyn_cast<ByteOp>(hint)) {
    bytes.bind(byte, Bytes::constant(byte.getValue()));
  } else if (auto product = dyn_cast<ProductOp>(hint)) {
    Node lhs = bytes[product.getLhs()];
    Node rhs = bytes[product.getRhs()];
    name(product, {{}, bytes.range(lhs) * bytes.range(rhs), bytes.value(lhs) * bytes.value(rhs)});
  } else {
    APInt bits = cast<ConstantOp>(hint).getValue();
    Integer value = Integer(bits.ashr(64).getSExtValue()) * Integer::bit(64) +
                    bits.extractBitsAsZExtValue(64, 0);
    name(hint->getResult(0), {{}, Range::of(value), Polynomial(value)});
  }
  return true;
}

bool Numbers::areDigitsOf(const Digits &digits, const Polynomial &exact, const Range &range) {
  // Where the range leaves a digit no choice, a constant may stand for the one that was computed.
  auto isOfSum = [&](size_t place) {
    const Range high = range / weightOf(place);
    return digits[place] == lastSum->digits[place] ||
           (high.isPoint() && bytes.range(digits[place]) == high % 256);
  };
  bool endsSum = lastSum && lastSum->digits.size() >= digits.size() &&
                 llvm::all_of(llvm::seq(digits.size()), isOfSum);
  if (endsSum && vanishes(lastSum->exact - exact, digits, range))
    return true;
  return vanishes(sumOf(digits) - exact, digits, range);
}

std::optional<Bit> Numbers::bitOf(const Number &number, unsigned place) {
  if (place / 8 < number.digits.size())
    return bytes.bit(number.digits[place / 8], place % 8);
  if (Range high = number.range / Integer::bit(place); high.isPoint())
    return Bit{.place = static_cast<unsigned>((high.lo % 2).small())};
  return isSigned(number) ? std::optional(bytes.bit(number.digits.back(), 7)) : std::nullopt;
}

std::optional<Polynomial> Numbers::signOf(const Number &number) {
  if (number.range.lo >= 0 || number.range.hi < 0)
    return Polynomial(number.range.hi < 0 ? 1 : 0);
  if (!isSigned(number))
    return std::nullopt;
  return bytes.value(bytes.signOf(number.digits.back()));
}

bool Numbers::haveBits(const Digits &digits, function_ref<std::optional<Bit>(unsigned)> wanted) {
  return llvm::all_of(llvm::seq<unsigned>(8 * digits.size()), [&](unsigned place) {
    return wanted(place) == bytes.bit(digits[place / 8], place % 8);
  });
}

bool Numbers::areDigitsOf(const Digits &digits, Operation *op) {
  Range range = *recordedRange(op);
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<zq::AddOp, zq::SubOp, zq::MulOp>(
          [&](auto) { return areDigitsOf(digits, fromOperands(op), range); })
      .Case([&](zq::ShrOp shift) {
        Number value = of(shift.getValue());
        return haveBits(digits,
                        [&](unsigned place) { return bitOf(value, place + shift.getBy()); });
      })
      .Case([&](zq::AndOp mask) {
        Number value = of(mask.getValue());
        return haveBits(digits, [&](unsigned place) {
          return place < 64 && (mask.getBy() >> place & 1) != 0 ? bitOf(value, place) : Bit();
        });
      })
      .Case([&](zq::LiftOp lift) {
        Number value = of(lift.getValue());
        std::optional<Polynomial> sign = signOf(value);
        return sign && areDigitsOf(digits, value.exact.add(*sign, lift.getBy()), range);
      })
      .Default([&](Operation *) { return digits.empty(); });
}

} // namespace nttc::proof
