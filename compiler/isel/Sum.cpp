// Carries are the cost of a sum. The bounds of each partial sum, and of each byte, say where they
// end.
#include "compiler/isel/Hints.h"

using namespace mlir;

namespace nttc::isel {
namespace {

using Term = Sum::Term;

constexpr size_t kLongSumBytes = 4;

class Accumulator {
public:
  Accumulator(Emitter &emitter, unsigned width) : emitter(emitter), bytes(width) {}

  void add(const Term &term) {
    emitter.activity = term.activity;
    SmallVector<Byte, 4> operand = term.bytes;
    for (const Byte &byte : operand)
      emitter.fetch(byte);
    if (term.factors)
      llvm::append_range(operand, emitter.multiply((*term.factors)[0], (*term.factors)[1]));
    Interval shifted = term.range * Interval::of(powerOfTwo(8 * term.position));
    unsigned end = advance(term.negative ? range - shifted : range + shifted, shifted.lo < 0);
    operand.resize(std::max(end, term.position) - term.position);
    if (term.negative) {
      subtractAt(term.position, operand);
    } else {
      unsigned before = emitter.cycles;
      addAt(term.position, operand);
      // A product that needed no addition still has to leave r1:r0.
      if (term.factors && emitter.cycles - before < 2)
        ++emitter.cycles;
      narrowTop(end);
    }
    if (emitter.hints)
      hint = emitter.hints->sum(bytes, hint, term);
  }

  /// There is no add-immediate, so a constant's negative is subtracted.
  void addConstant(Int constant) {
    if (constant == 0)
      return;
    unsigned end = advance(range + Interval::of(constant), false);
    unsigned start = 0;
    while (start < end && static_cast<uint8_t>(constant >> (8 * start)) == 0)
      ++start;
    bool isAlone = std::all_of(bytes.begin() + start, bytes.end(), std::mem_fn(&Byte::isZero));
    SmallVector<Byte, 4> operand;
    for (unsigned index = start; index < end; ++index)
      operand.push_back(Byte::constant((isAlone ? constant : -constant) >> (8 * index)));
    if (isAlone)
      addAt(start, operand);
    else
      subtractAt(start, operand, /*immediate=*/true);
    narrowTop(end);
    if (emitter.hints)
      hint = emitter.hints->sum(bytes, hint, constant);
  }

  [[nodiscard]] SmallVector<Byte, 4> result() const { return bytes; }

private:
  /// Moves on to the next partial sum. Bytes from the returned one up were zero and stay zero.
  unsigned advance(Interval next, bool isSigned) {
    Interval both = range.join(next);
    range = next;
    return both.lo < 0 || isSigned ? bytes.size() : std::min<unsigned>(bytes.size(), both.bytes());
  }

  void narrowTop(unsigned end) {
    if (range.lo >= 0 && end != 0 && range.bytes() == end && !bytes[end - 1].isConstant)
      bytes[end - 1].max = std::min<Int>(bytes[end - 1].max, range.hi >> (8 * (end - 1)));
  }

  void addAt(unsigned position, ArrayRef<Byte> operand) {
    std::optional<Value> carry;
    for (auto [byte, added] : llvm::zip(llvm::drop_begin(bytes, position), operand)) {
      if (!carry && (byte.isZero() || added.isZero())) {
        byte = byte.isZero() ? added : byte;
        continue;
      }
      // An empty byte costs a move or a clear before the carry can enter it.
      emitter.cycles += byte.isZero() ? 1 : 0;
      Value left = emitter.use(byte);
      Emitter::Result sum = carry ? emitter.step<avr::AdcOp>(left, emitter.use(added), *carry)
                                  : emitter.step<avr::AddOp>(left, emitter.use(added));
      unsigned most = byte.max + added.max + (carry ? 1 : 0);
      byte = Byte::of(sum.byte, most);
      carry = most > 255 ? std::optional(sum.carry) : std::nullopt;
    }
  }

  void subtractAt(unsigned position, ArrayRef<Byte> operand, bool immediate = false) {
    std::optional<Value> borrow;
    std::optional<Emitter::Result> mask;
    for (auto [byte, taken] : llvm::zip(llvm::drop_begin(bytes, position), operand)) {
      if (!borrow && taken.isZero())
        continue;
      bool onlyBorrow = byte.isZero() && taken.isZero();
      Emitter::Result difference;
      auto number = static_cast<uint8_t>(taken.max);
      if (onlyBorrow) {
        difference = mask ? *mask : emitter.step<avr::BorrowMaskOp>(*borrow);
      } else if (Value left = emitter.use(byte); immediate) {
        difference = borrow ? emitter.step<avr::SbciOp>(left, number, *borrow)
                            : emitter.step<avr::SubiOp>(left, number);
      } else {
        difference = borrow ? emitter.step<avr::SbcOp>(left, emitter.use(taken), *borrow)
                            : emitter.step<avr::SubOp>(left, emitter.use(taken));
      }
      mask = onlyBorrow ? std::optional(difference) : std::nullopt;
      byte = Byte::of(difference.byte);
      borrow = difference.carry;
    }
  }

  Emitter &emitter;
  SmallVector<Byte, 4> bytes;
  Interval range;
  Value hint;
};

unsigned endOf(const Term &term) { return term.position + term.range.bytes(); }

using Order = SmallVector<const Term *>;

/// Terms that do not overlap go first, from `start` up: they are moved in, not added.
Order disjointFirst(const Order &ascending, unsigned start) {
  Order first;
  Order rest;
  for (const Term *term : ascending) {
    bool fits = term->position >= start;
    (fits ? first : rest).push_back(term);
    start = fits ? endOf(*term) : start;
  }
  llvm::append_range(first, rest);
  return first;
}

} // namespace

void Sum::add(const Number &number, bool negative, unsigned position) {
  if (position >= width)
    return;
  if (number.range.isPoint()) {
    constant += (negative ? -1 : 1) * number.range.lo * powerOfTwo(8 * position);
    return;
  }
  unsigned count = width - position;
  if (number.range.lo >= 0)
    count = std::min(count, number.range.bytes());
  // A number that is added twice has its sign extended once.
  auto twin = llvm::find_if(terms, [&](const Term &term) {
    return number.range.lo < 0 && term.range == number.range && term.bytes.size() == count &&
           llvm::all_of_zip(
               ArrayRef(term.bytes).take_front(number.bytes.size()), number.bytes,
               [](const Byte &a, const Byte &b) { return a.value && a.value == b.value; });
  });
  terms.push_back({negative,
                   position,
                   twin == terms.end() ? emitter.bytesOf(number, count) : twin->bytes,
                   {},
                   number.range,
                   emitter.activity,
                   number.hint});
}

void Sum::addProduct(const Number &a, const Number &b, bool negative) {
  if (a.range.isPoint() && !b.range.isPoint())
    return addProduct(b, a, negative);
  for (const Number *factor : {&a, &b})
    emitter.lacksByte |= factor->bytes.size() < std::min(width, factor->range.bytes());
  for (auto [high, y] : llvm::enumerate(b.bytes)) {
    if (y.isConstant && y.max == 1) {
      add(a, negative, high);
      continue;
    }
    for (auto [low, x] : llvm::enumerate(a.bytes)) {
      auto position = static_cast<unsigned>(low + high);
      if (position < width && x.isConstant && y.isConstant)
        constant += (negative ? -1 : 1) * Int{x.max} * y.max * powerOfTwo(8 * position);
      else if (position < width && !x.isZero() && !y.isZero())
        terms.push_back({negative,
                         position,
                         {},
                         std::array{x, y},
                         {0, static_cast<Int>(x.max) * y.max},
                         emitter.activity});
    }
  }
}

/// A lone byte and the product above it, as in k + 256 k q1, share one carry chain.
void Sum::joinNeighbours() {
  for (size_t index = 0; index < terms.size(); ++index) {
    Term low = terms[index];
    if (low.factors || low.bytes.size() != 1 || !Interval{0, 255}.contains(low.range))
      continue;
    auto above = llvm::find_if(terms, [&](const Term &term) {
      return term.bytes.empty() && term.negative == low.negative &&
             term.position == low.position + 1;
    });
    if (above == terms.end())
      continue;
    above->position = low.position;
    above->bytes = low.bytes;
    above->hint = low.hint;
    above->range = above->range * Interval::of(256) + low.range;
    terms.erase(terms.begin() + static_cast<ptrdiff_t>(index--));
  }
}

SmallVector<Byte, 4> Sum::emit() {
  joinNeighbours();
  llvm::stable_sort(terms, [](const Term &a, const Term &b) { return a.position < b.position; });
  Order added;
  Order taken;
  for (const Term &term : terms)
    (term.negative ? taken : added).push_back(&term);
  StringAttr activity = emitter.activity;
  auto run = [&](Emitter &with, const Order &order) {
    Accumulator sum(with, width);
    for (const Term *term : order)
      sum.add(*term);
    // Everything positive comes first, so that borrows end where the partial sum does.
    with.activity = activity;
    sum.addConstant(std::max<Int>(constant, 0));
    for (const Term *term : taken)
      sum.add(*term);
    with.activity = activity;
    sum.addConstant(std::min<Int>(constant, 0));
    return sum.result();
  };

  Order numbersFirst = added;
  std::ranges::stable_partition(numbersFirst, [](const Term *term) { return !term->factors; });
  SmallVector<Order> orders{numbersFirst};
  if (llvm::any_of(added, [](const Term *term) { return term->factors.has_value(); }))
    orders.append({disjointFirst(added, 1), disjointFirst(added, 0), added});
  // A product is cheaper by itself than within a long sum, where each of its carries runs far.
  Order products =
      llvm::filter_to_vector(added, [](const Term *term) { return term->factors.has_value(); });
  Order numbers = llvm::filter_to_vector(added, [](const Term *term) { return !term->factors; });
  if (!products.empty() && numbers.size() == 1 && numbers[0]->bytes.size() >= kLongSumBytes)
    for (unsigned start : {1, 0})
      orders.emplace_back(disjointFirst(products, start)).append(numbers);
  auto cyclesOf = [&](const Order &order) {
    Emitter counter = emitter;
    counter.isCounting = true;
    counter.hints = nullptr;
    run(counter, order);
    return counter.cycles;
  };
  return run(emitter,
             orders.size() == 1 ? orders[0] : *std::ranges::min_element(orders, {}, cyclesOf));
}

} // namespace nttc::isel
