#include "compiler/library/Sources.h"
#include "compiler/math/Modular.h"

#include "llvm/Support/FormatVariadic.h"

namespace nttc {
namespace {

using Polynomial = std::vector<int64_t>;

/// The step of both the input's generator and the checksum, as in runtime/library/self_test.c.in.
uint32_t mix(uint32_t state, uint32_t value) { return (state * 1664525U) + 1013904223U + value; }

std::string checksum(const Polynomial &polynomial) {
  uint32_t sum = 0;
  for (int64_t value : polynomial)
    sum = mix(sum, value);
  return llvm::formatv("{0:x8}ul", sum);
}

/// `polynomial` modulo x^degree - constant, by Horner's rule.
Polynomial remainder(const Polynomial &polynomial, size_t degree, int64_t constant, int64_t q) {
  Polynomial rest(degree);
  for (size_t index = polynomial.size(); index-- > 0;) {
    int64_t &value = rest[index & (degree - 1)];
    value = ((value * constant) + polynomial[index]) % q;
  }
  return rest;
}

Polynomial transform(const Spec &spec, const Polynomial &polynomial) {
  Polynomial result;
  for (unsigned block = 0; block < 1U << spec.layers; ++block) {
    unsigned position = spec.naturalOrder ? block : reverseBits(block, spec.layers);
    int64_t constant = powMod(spec.root, spec.cyclic ? position : (2 * position) + 1, spec.q);
    llvm::append_range(result, remainder(polynomial, spec.n >> spec.layers, constant, spec.q));
  }
  return result;
}

Polynomial square(const Spec &spec, const Polynomial &polynomial) {
  Polynomial product(size_t{2} * spec.n);
  for (unsigned i = 0; i < spec.n; ++i)
    for (unsigned j = 0; j < spec.n; ++j)
      product[i + j] += polynomial[i] * polynomial[j] % spec.q;
  return remainder(product, spec.n, spec.cyclic ? 1 : spec.q - 1, spec.q);
}

} // namespace

std::string writeSelfTest(const Spec &spec) {
  Polynomial input(spec.n);
  uint32_t state = 0;
  for (int64_t &value : input) {
    state = mix(state, 0);
    value = state % spec.q;
  }
  Polynomial squared = square(spec, input);
  Polynomial doubled = squared;
  for (int64_t &value : doubled)
    value = 2 * value % spec.q;
  return runtimeFile(spec, "library/self_test.c.in",
                     {{"@NTT@", checksum(transform(spec, input))},
                      {"@MUL_NTT@", checksum(transform(spec, squared))},
                      {"@INTT@", checksum(squared)},
                      {"@ADD@", checksum(doubled)},
                      {"@SUB@", checksum(Polynomial(spec.n))}});
}

} // namespace nttc
