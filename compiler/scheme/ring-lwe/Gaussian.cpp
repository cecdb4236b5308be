#include "compiler/scheme/ring-lwe/Gaussian.h"

#include "llvm/ADT/StringRef.h"

#include <array>
#include <charconv>
#include <cmath>

namespace nttc {
namespace {

constexpr unsigned kWidth = (2 * kFractionBits) + 64;

Fixed times(const Fixed &a, const Fixed &b) { return (a * b).lshr(kFractionBits); }

Fixed over(const Fixed &a, const Fixed &b) { return a.shl(kFractionBits).udiv(b); }

Fixed arctanOfInverse(uint64_t x) {
  Fixed sum(kWidth, 0);
  Fixed power = fixedOne().udiv(x);
  for (uint64_t odd = 1; !power.isZero(); odd += 2, power = power.udiv(x * x))
    sum = odd % 4 == 1 ? sum + power.udiv(odd) : sum - power.udiv(odd);
  return sum;
}

/// Machin's formula.
Fixed pi() { return arctanOfInverse(5) * 16 - arctanOfInverse(239) * 4; }

Fixed exponential(const Fixed &x) {
  Fixed sum(kWidth, 0);
  Fixed term = fixedOne();
  for (uint64_t k = 1; !term.isZero(); term = times(term, x).udiv(k++))
    sum += term;
  return sum;
}

Fixed fromDecimal(llvm::StringRef text) {
  auto [whole, fraction] = text.split('.');
  Fixed value = Fixed(kWidth, whole.str() + fraction.str(), 10).shl(kFractionBits);
  for (size_t digit = 0; digit < fraction.size(); ++digit)
    value = value.udiv(10);
  return value;
}

Magnitudes normalised(Magnitudes weights) {
  Fixed total(kWidth, 0);
  for (const Fixed &weight : weights)
    total += weight;
  for (Fixed &weight : weights)
    weight = over(weight, total);
  return weights;
}

} // namespace

Fixed fixedOne() { return Fixed::getOneBitSet(kWidth, kFractionBits); }

std::string decimal(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

Magnitudes discreteGaussian(double s) {
  Fixed width = fromDecimal(decimal(s));
  // The weight of x is base^(x^2), and consecutive squares differ by the odd numbers.
  Fixed base = over(fixedOne(), exponential(over(pi(), times(width, width))));
  Fixed baseSquared = times(base, base);
  Magnitudes weights{fixedOne()};
  for (Fixed weight = base, step = base; !weight.isZero(); weight = times(weight, step)) {
    weights.push_back(weight * 2);
    step = times(step, baseSquared);
  }
  return normalised(std::move(weights));
}

Magnitudes cutTail(const Magnitudes &whole, unsigned tail) {
  Magnitudes kept = whole;
  kept.resize(tail + 1, Fixed(kWidth, 0));
  return normalised(std::move(kept));
}

Fixed statisticalDistance(const Magnitudes &a, const Magnitudes &b) {
  const Fixed zero(kWidth, 0);
  Fixed sum = zero;
  for (size_t i = 0; i < std::max(a.size(), b.size()); ++i)
    sum += llvm::APIntOps::abdu(i < a.size() ? a[i] : zero, i < b.size() ? b[i] : zero);
  return sum.lshr(1);
}

double toDouble(const Fixed &value) {
  unsigned dropped = std::max(value.getActiveBits(), 64U) - 64;
  return std::ldexp(static_cast<double>(value.lshr(dropped).getZExtValue()),
                    static_cast<int>(dropped) - static_cast<int>(kFractionBits));
}

} // namespace nttc
