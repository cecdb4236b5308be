// A transform by its definition: block i is the polynomial modulo x^size - root^exponent[i].
#pragma once

#include "compiler/proof/algebra/Residues.h"
#include "dialects/ntt/Ntt.h"

#include <optional>
#include <vector>

namespace nttc::proof {

/// With y = x^size, the ring's modulus is a polynomial in y, and each position within a block is a
/// polynomial in y that the transform evaluates at that modulus's roots.
class Blocks {
public:
  /// Nothing unless the blocks' moduli are coprime and multiply to the ring's, which is what makes
  /// the transform an isomorphism.
  static std::optional<Blocks> of(ntt::TransformAttr transform);

  /// What x^size stands for in a block.
  [[nodiscard]] uint32_t constantOf(unsigned block) const { return power(block, 1); }
  /// The factor of each degree of y in one block.
  [[nodiscard]] std::vector<uint32_t> forwardRow(unsigned block) const;
  /// The factor of each block in one degree of y.
  [[nodiscard]] std::vector<uint32_t> inverseRow(unsigned degree) const;

  unsigned size = 1;
  unsigned count = 0;

private:
  struct Term {
    unsigned degree;
    uint64_t coefficient;
  };

  bool findPowers(uint32_t root, const std::vector<uint32_t> &constants);
  [[nodiscard]] uint64_t power(unsigned block, unsigned degree) const {
    return powers[exponents[block] * degree % static_cast<unsigned>(powers.size())];
  }

  uint32_t q = 0;
  std::vector<Term> modulus;
  std::vector<unsigned> exponents;
  /// Of a root whose powers the constants are, up to its order.
  std::vector<uint32_t> powers;
  /// For each block, the inverse of the modulus's derivative there.
  std::vector<Multiplier> weights;
};

} // namespace nttc::proof
