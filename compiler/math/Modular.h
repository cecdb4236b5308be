// Arithmetic modulo a prime below 2^31.
#pragma once

#include <cstdint>

namespace nttc {

/// The representative of `value` in [0, q).
inline int64_t residue(__int128 value, int64_t q) {
  auto remainder = static_cast<int64_t>(value % q);
  return remainder < 0 ? remainder + q : remainder;
}

/// The representative of `value` that is nearest to zero.
inline int64_t centred(__int128 value, int64_t q) {
  int64_t positive = residue(value, q);
  return positive > q / 2 ? positive - q : positive;
}

inline int64_t mulMod(int64_t a, int64_t b, int64_t q) {
  return residue(static_cast<__int128>(a) * b, q);
}

inline int64_t powMod(int64_t base, uint64_t exponent, int64_t q) {
  int64_t power = 1;
  for (; exponent != 0; exponent >>= 1, base = mulMod(base, base, q))
    if ((exponent & 1) != 0)
      power = mulMod(power, base, q);
  return power;
}

inline int64_t invMod(int64_t value, int64_t q) { return powMod(value, q - 2, q); }

inline unsigned reverseBits(unsigned value, unsigned bits) {
  unsigned reversed = 0;
  for (unsigned bit = 0; bit < bits; ++bit)
    reversed |= ((value >> bit) & 1U) << (bits - 1 - bit);
  return reversed;
}

} // namespace nttc
