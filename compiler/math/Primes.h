// Primes below 2^31 and their roots of unity.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace nttc {

constexpr int64_t kModulusLimit = int64_t{1} << 31;

/// The least prime that divides `value`, which is at least 2.
int64_t leastFactor(int64_t value);

/// The primes next below and next above `value` that are 1 modulo the even number `step`, as far as
/// they exist below 2^31.
std::vector<int64_t> neighbouringPrimes(int64_t value, int64_t step);

/// The smallest root of unity of order 2^`log2Order`, which must divide q - 1.
int64_t smallestRoot(unsigned log2Order, int64_t q);

/// log2 of the order of `value` modulo q, if that order is a power of two.
std::optional<unsigned> log2OrderOf(int64_t value, int64_t q);

} // namespace nttc
