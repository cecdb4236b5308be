// sams2: shift, add, multiply, subtract, subtract (Liu et al. 2015). The quotient is a sum of
// shifts of the product, one for each digit of 1 / q. The final subtractions follow from the proven
// bound.
#include "compiler/strategies/Strategy.h"

namespace nttc {
namespace {

class Sams2 : public ShortProductStrategy {
public:
  using ShortProductStrategy::ShortProductStrategy;

  [[nodiscard]] Num reduceProduct(Num z) const override {
    Num remainder = z - quotient(z) * q;
    remainder = remainder + ceilDiv(-std::min<Int>(remainder.range().lo, 0), q) * q;
    // Each subtraction halves the range. Lazy sums can take what is left.
    while (remainder.range().hi >= std::max<Int>(2 * q, maxOfBytes(2) / 4)) {
      Int half = ceilDiv(remainder.range().hi / q + 1, 2) * q;
      remainder = (remainder - half).lift(half);
    }
    return remainder;
  }

private:
  [[nodiscard]] Num quotient(Num z) const {
    unsigned bits = bitsOf(z.range().hi);
    // Shifts that differ by whole bytes are one shift.
    llvm::SmallVector<std::pair<unsigned, Num>> shifted{{0, z}};
    auto shiftBy = [&](unsigned amount) {
      for (auto [done, value] : shifted)
        if (done % 8 == amount % 8)
          return value >> (amount - done);
      shifted.emplace_back(amount, z >> amount);
      return shifted.back().second;
    };
    // Signed digits make a run of ones cost two shifts.
    Num sum = z.constant(0);
    Num excess = z.constant(0);
    for (Int rest = powerOfTwo(bits) / q; rest > 1 || rest < -1;) {
      Int size = rest < 0 ? -rest : rest;
      unsigned digit = bitsOf(size) - (2 * size > 3 * powerOfTwo(bitsOf(size) - 1) ? 0 : 1);
      Num &side = rest > 0 ? sum : excess;
      side = side + shiftBy(bits - digit);
      rest += rest > 0 ? -powerOfTwo(digit) : powerOfTwo(digit);
    }
    // The offset keeps the factor from going negative, and costs a multiple of q.
    Num difference = sum - excess;
    return difference - std::min<Int>(difference.range().lo, 0);
  }
};

} // namespace

std::unique_ptr<Strategy> makeSams2(int64_t q) { return std::make_unique<Sams2>(q); }

} // namespace nttc
