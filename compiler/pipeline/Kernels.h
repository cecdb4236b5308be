// The MLIR pipeline as the rest of nttc sees it: a spec in, assembly and exact figures out.
#pragma once

#include "compiler/spec/Spec.h"
#include "compiler/target/Report.h"

#include <set>

namespace nttc {

struct Kernels {
  /// The index of the request that was chosen.
  size_t variant = 0;
  /// The module after each stage: "ntt", "zq" and "avr".
  std::map<std::string, std::string> stages;
  /// The module as instruction selection left it, which the linked image is proven against.
  std::string selected;
  /// The body of NAME.S: functions and tables, each in its own section.
  std::string assembly;
  /// ntt, intt, mul_ntt, add, sub, the spec's functions, and the scheme's. Where
  /// `Spec::storesLazily()`, also `void NAME_reduce_coeff(NAME_coeff *value)`, for NAME_get.
  std::vector<KernelReport> reports;
  /// The size of the result of each function that prepares a factor.
  std::map<std::string, unsigned> preparedBytes;
  unsigned flashBytes = 0;
  /// By the spec, or because they are too large to be near.
  bool hasFarTables = false;
};

struct KernelRequest {
  std::vector<Function> schemeFunctions;
  /// The kernels to generate, by their names without the prefix. Nothing means all of them.
  std::optional<std::set<std::string>> wanted;
  /// For each kernel that a runtime calls, the most stack that is in use at such a call.
  std::map<std::string, unsigned> stackAbove;
  /// What a runtime takes of the budgets: its flash, and its deepest stack outside kernels.
  unsigned runtimeFlashBytes = 0;
  unsigned runtimeStackBytes = 0;
  /// Its cycles outside kernels, and how often it calls each kernel, if not once.
  uint64_t runtimeCycles = 0;
  std::map<std::string, unsigned> runs;
  /// The limit without a budget, if not the usual one. Only that of the first variant counts.
  std::optional<unsigned> defaultFlash;
};

/// Chooses one of the `variants`, its methods and its plans, by the rule of `tuner::choose`. The
/// first variant is the favourite. All must have the same `schemeFunctions`.
llvm::Expected<Kernels> compileKernels(const Spec &spec, llvm::ArrayRef<KernelRequest> variants);

} // namespace nttc
