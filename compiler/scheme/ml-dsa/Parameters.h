// The parameters of ML-DSA: table 1 of FIPS 204, and the shapes that runtime/ml-dsa gives its data.
#pragma once

#include "compiler/spec/SchemeKeys.h"

namespace nttc::dsa {

constexpr FixedRing kRing{.n = 256, .q = 8380417, .layers = 8, .root = 1753};
constexpr unsigned kRhoBytes = 32;
constexpr unsigned kHashBytes = 64;
constexpr unsigned kT1Bits = 10;

/// Transforms are held at this many bytes a value.
constexpr unsigned kValueBytes = 3;
/// The values that a kernel takes at once from each of several polynomials.
constexpr unsigned kPiece = 16;

struct ParameterSet {
  llvm::StringRef kind;
  llvm::StringRef title;
  llvm::StringRef oid;
  unsigned k;
  unsigned l;
  unsigned eta;
  unsigned tau;
  unsigned gamma1;
  /// (q - 1) / (2 gamma2): how many values w1 has.
  unsigned w1Values;
  unsigned omega;
  unsigned commitmentBytes;
  unsigned secretKeyBytes;

  [[nodiscard]] unsigned zBits() const { return std::bit_width(gamma1); }
  [[nodiscard]] unsigned w1Bits() const { return std::bit_width(w1Values - 1); }
  [[nodiscard]] unsigned publicKeyBytes() const { return kRhoBytes + (k * kRing.n * kT1Bits / 8); }
  [[nodiscard]] unsigned signatureBytes() const {
    return commitmentBytes + (l * kRing.n * zBits() / 8) + omega + k;
  }
  [[nodiscard]] KeyFormat keyFormat() const {
    return {title, oid, publicKeyBytes(), {kRhoBytes, secretKeyBytes}};
  }
  [[nodiscard]] unsigned expandedKeyBytes() const {
    return kHashBytes + (k * (l + 1) * kRing.n * kValueBytes);
  }
};

// clang-format off
constexpr auto kParameterSets = std::to_array<ParameterSet>({
    // kind       title        algorithm in a key's file  k  l  eta tau gamma1    w1  omega  c~  sk
    {"ml-dsa-44", "ML-DSA-44", "2.16.840.1.101.3.4.3.17", 4, 4, 2,  39, 1U << 17, 44, 80,    32, 2560},
    {"ml-dsa-65", "ML-DSA-65", "2.16.840.1.101.3.4.3.18", 6, 5, 4,  49, 1U << 19, 16, 55,    48, 4032},
    {"ml-dsa-87", "ML-DSA-87", "2.16.840.1.101.3.4.3.19", 8, 7, 2,  60, 1U << 19, 16, 75,    64, 4896},
});
// clang-format on

} // namespace nttc::dsa
