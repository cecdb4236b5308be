#include "compiler/proof/kernels/Blocks.h"

#include "compiler/proof/algebra/Residues.h"

#include <set>

namespace nttc::proof {

std::optional<Blocks> Blocks::of(ntt::TransformAttr transform) {
  ntt::RingAttr ring = transform.getRing();
  Blocks blocks;
  uint32_t q = blocks.q = ring.getQ();
  blocks.count = 1U << transform.getLayers();
  blocks.size = ring.getN() / blocks.count;
  blocks.modulus = {{blocks.count, 1}, {0, ring.getCyclic() ? q - 1 : 1}};
  for (unsigned block = 0; block < blocks.count; ++block) {
    unsigned place =
        transform.getNatural() ? block : llvm::reverseBits(block) >> (32 - transform.getLayers());
    blocks.exponents.push_back(ring.getCyclic() ? place : 2 * place + 1);
  }
  uint64_t power = 1;
  for (unsigned left = ring.getCyclic() ? blocks.count : 2 * blocks.count; left > 0; --left)
    blocks.powers.push_back(std::exchange(power, power * transform.getRoot() % q));

  // Over a field, as many distinct roots as its degree split the modulus.
  bool splits = power == 1 && blocks.size * blocks.count == ring.getN();
  for (uint32_t divisor = 2; divisor * divisor <= q; ++divisor)
    splits = splits && q % divisor != 0;
  std::set<uint32_t> seen;
  for (unsigned block = 0; splits && block < blocks.count; ++block) {
    uint64_t value = 0;
    uint64_t slope = 0;
    for (auto [degree, coefficient] : blocks.modulus) {
      value += coefficient * blocks.power(block, degree) % q;
      slope += degree == 0 ? 0 : degree * coefficient % q * blocks.power(block, degree - 1) % q;
    }
    std::optional<uint32_t> weight = inverseModulo(slope % q, q);
    splits = value % q == 0 && weight && seen.insert(blocks.constantOf(block)).second;
    blocks.weights.push_back(weight.value_or(0));
  }
  return splits ? std::optional(std::move(blocks)) : std::nullopt;
}

std::vector<uint32_t> Blocks::forwardRow(unsigned block) const {
  std::vector<uint32_t> row(count);
  for (unsigned degree = 0; degree < count; ++degree)
    row[degree] = power(block, degree);
  return row;
}

/// Lagrange's formula: the modulus, divided by y - z and by its own slope at z.
std::vector<uint32_t> Blocks::inverseRow(unsigned degree) const {
  std::vector<uint32_t> row(count);
  for (const Term &term : modulus) {
    if (term.degree <= degree)
      continue;
    for (unsigned block = 0; block < count; ++block) {
      uint64_t part = power(block, term.degree - 1 - degree);
      part = term.coefficient == 1 ? part : part * term.coefficient % q;
      row[block] = (row[block] + part * weights[block]) % q;
    }
  }
  return row;
}

} // namespace nttc::proof
