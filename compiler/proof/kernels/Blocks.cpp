#include "compiler/proof/kernels/Blocks.h"

#include <set>

namespace nttc::proof {
namespace {

uint32_t raise(uint64_t base, uint64_t exponent, uint32_t q) {
  uint64_t power = 1;
  for (; exponent != 0; exponent /= 2, base = base * base % q)
    power = exponent % 2 == 0 ? power : power * base % q;
  return power;
}

/// The exponent of a block, by the formula of docs/spec.md unless the transform lists it.
uint64_t exponentOf(ntt::TransformAttr transform, unsigned block) {
  if (!transform.getOrder().empty())
    return transform.getOrder()[block];
  unsigned place = 0;
  for (unsigned step = transform.getLayers(), left = block; step-- > 0;) {
    place = place * transform.waysOf(step) + left % transform.waysOf(step);
    left /= transform.waysOf(step);
  }
  place = transform.getNatural() ? block : place;
  if (transform.getRing().getWrap() == Wrap::Trinomial)
    return 3 * place + 1 + place % 2;
  return transform.getRing().getCyclic() ? place : 2 * place + 1;
}

/// All powers of `base`, if there are at most `most`.
std::vector<uint32_t> cycleOf(uint64_t base, unsigned most, uint32_t q) {
  std::vector<uint32_t> powers{1};
  for (uint64_t power = base; power != 1; power = power * base % q) {
    if (powers.size() == most)
      return {};
    powers.push_back(power);
  }
  return powers;
}

} // namespace

/// A listed order may use any root, so the constants are taken as powers of one that has no more.
bool Blocks::findPowers(uint32_t root, const std::vector<uint32_t> &constants) {
  auto holdsAll = [&](uint32_t base) {
    powers = cycleOf(base, 3 * count, q);
    if (powers.size() < count)
      return false;
    llvm::DenseMap<uint32_t, unsigned> logarithms;
    for (auto [exponent, power] : llvm::enumerate(powers))
      logarithms[power] = exponent;
    exponents.clear();
    for (uint32_t constant : constants)
      if (logarithms.contains(constant))
        exponents.push_back(logarithms.at(constant));
    return exponents.size() == count;
  };
  return holdsAll(root) || llvm::any_of(constants, holdsAll);
}

std::optional<Blocks> Blocks::of(ntt::TransformAttr transform) {
  ntt::RingAttr ring = transform.getRing();
  Blocks blocks;
  uint32_t q = blocks.q = ring.getQ();
  blocks.count = transform.blockCount();
  blocks.size = ring.getN() / blocks.count;
  blocks.modulus = {{blocks.count, 1}, {0, ring.getCyclic() ? q - 1 : 1}};
  if (ring.getWrap() == Wrap::Trinomial)
    blocks.modulus.push_back({blocks.count / 2, q - 1});
  std::vector<uint32_t> constants(blocks.count);
  for (unsigned block = 0; block < blocks.count; ++block)
    constants[block] = raise(transform.getRoot(), exponentOf(transform, block), q);

  // Over a field, as many distinct roots as its degree split the modulus.
  bool splits = isPrime(q) && ring.getWrap() != Wrap::NtruPrime &&
                blocks.size * blocks.count == ring.getN() &&
                (ring.getWrap() != Wrap::Trinomial || blocks.count % 2 == 0) &&
                blocks.findPowers(transform.getRoot(), constants);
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
    blocks.weights.emplace_back(weight.value_or(0), q);
  }
  return splits ? std::optional(std::move(blocks)) : std::nullopt;
}

std::vector<uint32_t> Blocks::forwardRow(unsigned block) const {
  std::vector<uint32_t> row(count);
  const size_t order = powers.size();
  size_t exponent = 0;
  for (uint32_t &factor : row) {
    factor = powers[exponent];
    exponent += exponents[block];
    exponent -= exponent >= order ? order : 0;
  }
  return row;
}

/// Lagrange's formula: the modulus, divided by y - z and by its own slope at z.
std::vector<uint32_t> Blocks::inverseRow(unsigned degree) const {
  std::vector<uint32_t> row(count);
  for (const Term &term : modulus) {
    if (term.degree <= degree)
      continue;
    const Multiplier times(term.coefficient, q);
    for (unsigned block = 0; block < count; ++block) {
      uint32_t sum = row[block] + weights[block](times(power(block, term.degree - 1 - degree)));
      row[block] = sum >= q ? sum - q : sum;
    }
  }
  return row;
}

} // namespace nttc::proof
