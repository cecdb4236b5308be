// The parameter sets of FIPS 203.
#pragma once

#include "compiler/spec/SchemeKeys.h"

#include <array>

namespace nttc::kem {

constexpr FixedRing kRing{.n = 256, .q = 3329, .layers = 7, .root = 17};
constexpr unsigned kSeedBytes = 32;
constexpr unsigned kPackedPolyBytes = 384;
constexpr unsigned kEta2 = 2;
/// One block of the matrix takes 24 bytes of SHAKE, which is whole lanes and divides its rate.
constexpr unsigned kBlockValues = 16;
/// The fewest values whose noise is whole lanes of SHAKE when eta is 3.
constexpr unsigned kPieceValues = 32;

struct ParameterSet {
  llvm::StringRef kind;
  llvm::StringRef title;
  llvm::StringRef oid;
  unsigned k;
  unsigned eta1;
  unsigned du;
  unsigned dv;
  /// ML-KEM-768 samples one polynomial of y again for each row, to stay within 2 KB of stack.
  unsigned cachedPolys;

  [[nodiscard]] unsigned level() const { return 256 * k; }
  [[nodiscard]] unsigned noiseBytes() const { return 64 * eta1; }
  [[nodiscard]] unsigned publicKeyBytes() const { return (k * kPackedPolyBytes) + kSeedBytes; }
  [[nodiscard]] unsigned secretKeyBytes() const {
    return (k * kPackedPolyBytes) + publicKeyBytes() + (2 * kSeedBytes);
  }
  [[nodiscard]] unsigned ciphertextBytes() const { return 32 * ((k * du) + dv); }
  [[nodiscard]] KeyFormat keyFormat() const {
    return {title, oid, publicKeyBytes(), {secretKeyBytes(), size_t{2} * kSeedBytes}};
  }
};

constexpr auto kParameterSets = std::to_array<ParameterSet>({
    // kind, title, oid, k, eta1, du, dv, cachedPolys
    {"ml-kem-512", "ML-KEM-512", "2.16.840.1.101.3.4.4.1", 2, 3, 10, 4, 2},
    {"ml-kem-768", "ML-KEM-768", "2.16.840.1.101.3.4.4.2", 3, 2, 10, 4, 2},
    {"ml-kem-1024", "ML-KEM-1024", "2.16.840.1.101.3.4.4.3", 4, 2, 11, 5, 4},
});

} // namespace nttc::kem
