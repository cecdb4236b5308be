// Integers wide enough for a sum of products of coefficients, and closed ranges of them.
#pragma once

#include "llvm/ADT/Hashing.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

namespace nttc {

using Int = __int128;

constexpr Int powerOfTwo(unsigned exponent) { return static_cast<Int>(1) << exponent; }

/// The largest value that `bytes` unsigned bytes hold.
constexpr Int maxOfBytes(unsigned bytes) { return powerOfTwo(8 * bytes) - 1; }

/// For a value that is not negative.
constexpr unsigned bitsOf(Int value) {
  auto high = static_cast<uint64_t>(value >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(value));
}

constexpr unsigned bytesOf(Int value) { return (bitsOf(value) + 7) / 8; }

/// For a positive divisor.
constexpr Int floorDiv(Int value, Int divisor) {
  Int quotient = value / divisor;
  return quotient * divisor > value ? quotient - 1 : quotient;
}

constexpr Int ceilDiv(Int value, Int divisor) { return -floorDiv(-value, divisor); }

std::string toString(Int value);

struct Interval {
  Int lo = 0;
  Int hi = 0;

  static constexpr Interval of(Int value) { return {value, value}; }

  [[nodiscard]] bool isPoint() const { return lo == hi; }
  [[nodiscard]] bool contains(const Interval &other) const {
    return lo <= other.lo && other.hi <= hi;
  }
  [[nodiscard]] Interval join(const Interval &other) const {
    return {std::min(lo, other.lo), std::max(hi, other.hi)};
  }
  [[nodiscard]] Interval meet(const Interval &other) const {
    return {std::max(lo, other.lo), std::min(hi, other.hi)};
  }
  /// The bytes that hold every value: unsigned if none is negative, else in two's complement.
  [[nodiscard]] unsigned bytes() const {
    return lo >= 0 ? bytesOf(hi) : (bitsOf(std::max(hi, -lo - 1)) + 8) / 8;
  }
  [[nodiscard]] std::string str() const { return "[" + toString(lo) + ", " + toString(hi) + "]"; }

  bool operator==(const Interval &) const = default;
  Interval operator+(const Interval &other) const { return {lo + other.lo, hi + other.hi}; }
  Interval operator-(const Interval &other) const { return {lo - other.hi, hi - other.lo}; }
  Interval operator*(const Interval &other) const {
    auto [least, most] = std::minmax({lo * other.lo, lo * other.hi, hi * other.lo, hi * other.hi});
    return {least, most};
  }
};

// NOLINTNEXTLINE(readability-identifier-naming): the name that LLVM's hashing looks up.
inline llvm::hash_code hash_value(const Interval &range) {
  return llvm::hash_combine(static_cast<uint64_t>(range.lo), static_cast<uint64_t>(range.hi));
}

} // namespace nttc
