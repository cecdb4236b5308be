// The moduli of rings. It needs no MLIR, so specs can name them too.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>

namespace nttc {

/// x^n + 1, x^n - 1, x^n - x^(n/2) + 1 and x^n - x - 1.
enum class Wrap : uint8_t { Negacyclic, Cyclic, Trinomial, NtruPrime };

constexpr std::array<llvm::StringRef, 4> kWrapNames{"negacyclic", "cyclic", "trinomial",
                                                    "ntru-prime"};

inline llvm::StringRef wrapName(Wrap wrap) { return kWrapNames.at(static_cast<size_t>(wrap)); }

/// The order of the root of unity whose powers split the modulus into so many blocks.
inline unsigned rootOrderFor(Wrap wrap, unsigned blocks) {
  if (wrap == Wrap::Cyclic)
    return blocks;
  return (wrap == Wrap::Trinomial ? 3 : 2) * blocks;
}

} // namespace nttc
