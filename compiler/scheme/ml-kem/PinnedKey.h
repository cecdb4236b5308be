// What ML-KEM works out from a public key, done at compile time.
#pragma once

#include "compiler/scheme/ml-kem/Parameters.h"

namespace nttc::kem {

struct PinnedKey {
  std::vector<uint8_t> bytes;
  /// k + 1 rows of k transforms: those of A transposed, and then t.
  std::vector<std::vector<int64_t>> rows;

  /// The tables of runtime/ml-kem/kem_pinned.h. The second has the first `polys` of t and the
  /// matrix.
  [[nodiscard]] std::vector<uint8_t> seeds() const;
  [[nodiscard]] std::vector<uint8_t> table(unsigned polys) const;
  static constexpr unsigned tableBytes(unsigned polys) {
    return (2 * kSeedBytes) + (polys * 2 * kRing.n);
  }
};

/// Empty if the spec pins no key, or with an error in `keys`.
std::optional<PinnedKey> readPinnedKey(KeyReader &keys, const ParameterSet &set);

} // namespace nttc::kem
