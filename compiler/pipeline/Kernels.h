// The MLIR pipeline as the rest of nttc sees it: a spec in, assembly and exact figures out.
#pragma once

#include "compiler/spec/Spec.h"

namespace nttc {

/// Where the cycles of one pass over memory go.
struct PassProfile {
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
  /// Proven: every value that it leaves lies in [0, resultMax].
  uint64_t resultMax = 0;
  /// For ntt: the cycles of one multiplication by a twiddle in registers, with its reduction.
  unsigned multiplicationCycles = 0;
  /// These add up to `cycles`.
  std::vector<PassProfile> profile;
};

struct Kernels {
  /// The module after each stage: "ntt", "zq" and "avr".
  std::map<std::string, std::string> stages;
  /// The body of NAME.S: functions and tables, each in its own section.
  std::string assembly;
  /// ntt, intt, mul_ntt, add, sub, the spec's functions, and the scheme's. Where
  /// `Spec::storesLazily()`, also `void NAME_reduce_coeff(NAME_coeff *value)`, for NAME_get.
  std::vector<KernelReport> reports;
  unsigned flashBytes = 0;
  /// Whether tables are read with `elpm`: asked for, or too large for the first 64 KB.
  bool usesElpm = false;
};

struct KernelRequest {
  std::vector<Function> schemeFunctions;
  /// What a scheme's runtime takes of the budget, beside the kernels.
  unsigned runtimeFlashBytes = 0;
  unsigned runtimeStackBytes = 0;
};

llvm::Expected<Kernels> compileKernels(const Spec &spec, const KernelRequest &request);

} // namespace nttc
