#include "compiler/proof/algebra/Integer.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>

namespace nttc::proof {

Integer::Integer(__int128 number) : value(static_cast<int64_t>(number)) {
  if (number != static_cast<int64_t>(number))
    value = llvm::DynamicAPInt(
        llvm::APInt(128, {static_cast<uint64_t>(number), static_cast<uint64_t>(number >> 64)}));
}

Integer Integer::bit(unsigned exponent) {
  constexpr unsigned kLargest = 126;
  return exponent <= kLargest ? Integer(static_cast<__int128>(1) << exponent)
                              : bit(kLargest) * bit(exponent - kLargest);
}

Integer Integer::operator+(const Integer &other) const { return Integer(value + other.value); }
Integer Integer::operator-(const Integer &other) const { return Integer(value - other.value); }
Integer Integer::operator*(const Integer &other) const { return Integer(value * other.value); }

Integer Integer::operator/(const Integer &divisor) const {
  return Integer(floorDiv(value, divisor.value));
}

Integer Integer::operator%(const Integer &modulus) const {
  return Integer(mod(value, modulus.value));
}

std::strong_ordering Integer::operator<=>(const Integer &other) const {
  if (value < other.value)
    return std::strong_ordering::less;
  return value == other.value ? std::strong_ordering::equal : std::strong_ordering::greater;
}

Integer Integer::gcd(const Integer &other) const {
  return other == 0 ? std::max(*this, -*this) : other.gcd(*this % std::max(other, -other));
}

std::string Integer::str() const {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return text;
}

Range Range::join(const Range &other) const {
  return {std::min(lo, other.lo), std::max(hi, other.hi)};
}

Range Range::meet(const Range &other) const {
  return {std::max(lo, other.lo), std::min(hi, other.hi)};
}

Range Range::operator*(const Range &other) const {
  if (lo >= 0 && other.lo >= 0)
    return {lo * other.lo, hi * other.hi};
  auto [least, most] = std::minmax({lo * other.lo, lo * other.hi, hi * other.lo, hi * other.hi});
  return {least, most};
}

Range Range::operator%(const Integer &modulus) const {
  return (*this / modulus).isPoint() ? Range{lo % modulus, hi % modulus} : Range{0, modulus - 1};
}

} // namespace nttc::proof
