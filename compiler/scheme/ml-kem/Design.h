// Which functions an ML-KEM library has, how each holds its work, and what that costs.
#pragma once

#include "compiler/library/SchemePlan.h"
#include "compiler/scheme/ml-kem/Parameters.h"

namespace nttc::kem {

struct Design {
  /// The fastest that suits the spec's part and budgets.
  Design(const Spec &spec, const ParameterSet &set, bool pinsKey);

  /// One with less flash, by `missingBytes` if it can. Empty if there is none.
  [[nodiscard]] std::optional<Design> leaner(unsigned missingBytes) const;

  /// Those that `exports` may name.
  [[nodiscard]] std::vector<PublicFunction> functions() const;
  [[nodiscard]] bool offers(llvm::StringRef function) const;
  /// The polynomials in a pinned key's table.
  [[nodiscard]] unsigned tablePolys() const;
  /// A bound on the table, and on the C and assembly as avr-gcc -Os builds them.
  [[nodiscard]] unsigned runtimeFlashBytes() const;
  /// See `SchemePlan::sparedFlashBytes`.
  [[nodiscard]] unsigned sparedFlashBytes() const;

  const Spec *spec;
  ParameterSet set;
  bool pinsKey;
  /// Whether keypair_stream and decaps_stream can be had.
  bool hasAllStreams;
  /// The rest are the macros of runtime/ml-kem/kem_parameters.h.in.
  unsigned keptInStreams = 0;
  unsigned cachedWhenPinned = 0;
  unsigned keptWhenPinned = 0;
  unsigned pinnedEntries = 0;
  bool hasRowKernels = false;
  bool hasSmallSponge = false;

private:
  [[nodiscard]] bool has(llvm::StringRef function) const;
  [[nodiscard]] bool pinsAll() const { return pinnedEntries == set.k * set.k; }
  [[nodiscard]] PublicFunction pinnedInMemory() const;
  [[nodiscard]] PublicFunction pinnedStream() const;
  [[nodiscard]] unsigned packedJobBytes(unsigned kept) const;
};

bool definesFunction(const Spec &spec, llvm::StringRef name);

} // namespace nttc::kem
