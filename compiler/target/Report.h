// What a kernel costs on its part.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace nttc {

/// Where the cycles of one sweep over memory go.
struct SweepProfile {
  std::string name;
  uint64_t butterflies = 0;
  uint64_t coefficients = 0;
  /// Cycles by activity: multiplication, addition, reduction, memory, twiddles, loops, moves,
  /// calls.
  std::map<std::string, uint64_t> cycles;
};

struct KernelReport {
  /// Without the prefix: "ntt", "mul_ntt", "unmask".
  std::string name;
  /// From the first instruction to the end of `ret`, with everything that it calls.
  uint64_t cycles = 0;
  /// Code and tables, with everything that it calls.
  unsigned flashBytes = 0;
  /// With the return address.
  unsigned stackBytes = 0;
  std::string strategy;
  /// Those through which its products are lifted, if any are.
  std::vector<int64_t> primes;
  /// Proven: every value that it leaves lies in [resultMin, resultMax].
  int64_t resultMin = 0;
  uint64_t resultMax = 0;
  /// For ntt: the cycles of one multiplication by a twiddle in registers, with its reduction.
  unsigned multiplicationCycles = 0;
  /// These add up to `cycles`.
  std::vector<SweepProfile> profile;
};

} // namespace nttc
