// Integers that cannot overflow, and ranges of them. The compiler's own bounds have 128 bits, and
// a checker must not go wrong where they do.
#pragma once

#include "llvm/ADT/DynamicAPInt.h"

#include <compare>
#include <string>

namespace nttc::proof {

class Integer {
public:
  Integer() = default;
  Integer(__int128 number); // NOLINT(google-explicit-constructor)
  /// 2^exponent.
  static Integer bit(unsigned exponent);

  Integer operator+(const Integer &other) const;
  Integer operator-(const Integer &other) const;
  Integer operator*(const Integer &other) const;
  Integer operator-() const { return Integer() - *this; }
  /// Rounds down.
  Integer operator/(const Integer &divisor) const;
  /// In [0, modulus).
  Integer operator%(const Integer &modulus) const;
  bool operator==(const Integer &other) const { return value == other.value; }
  std::strong_ordering operator<=>(const Integer &other) const;

  /// Never negative.
  [[nodiscard]] Integer gcd(const Integer &other) const;
  /// For a value that is known to fit.
  [[nodiscard]] int64_t small() const { return static_cast<int64_t>(value); }
  [[nodiscard]] std::string str() const;

private:
  explicit Integer(const llvm::DynamicAPInt &value) : value(value) {}

  llvm::DynamicAPInt value;
};

struct Range {
  Integer lo;
  Integer hi;

  static Range of(const Integer &value) { return {value, value}; }

  [[nodiscard]] bool isPoint() const { return lo == hi; }
  [[nodiscard]] bool isEmpty() const { return lo > hi; }
  [[nodiscard]] bool contains(const Range &other) const { return lo <= other.lo && other.hi <= hi; }
  [[nodiscard]] Range join(const Range &other) const;
  [[nodiscard]] Range meet(const Range &other) const;
  [[nodiscard]] std::string str() const { return "[" + lo.str() + ", " + hi.str() + "]"; }

  Range operator+(const Range &other) const { return {lo + other.lo, hi + other.hi}; }
  Range operator-(const Range &other) const { return {lo - other.hi, hi - other.lo}; }
  Range operator*(const Range &other) const;
  /// These take a positive divisor.
  Range operator/(const Integer &divisor) const { return {lo / divisor, hi / divisor}; }
  Range operator%(const Integer &modulus) const;
  auto operator<=>(const Range &) const = default;
};

} // namespace nttc::proof
