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

Polynomial square(const Spec &spec, const Polynomial &polynomial) {
  Polynomial product(spec.n);
  for (unsigned i = 0; i < spec.n; ++i)
    for (unsigned j = 0; j < spec.n; ++j) {
      const int64_t term = polynomial[i] * polynomial[j];
      int64_t &sum = product[(i + j) % spec.n];
      sum = (i + j < spec.n || spec.cyclic ? sum + term : sum - term) % spec.q;
    }
  for (int64_t &value : product)
    value = residue(value, spec.q);
  return product;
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
                     {{"@NTT@", checksum(spec.transform().apply(input))},
                      {"@MUL_NTT@", checksum(spec.transform().apply(squared))},
                      {"@INTT@", checksum(squared)},
                      {"@ADD@", checksum(doubled)},
                      {"@SUB@", checksum(Polynomial(spec.n))}});
}

} // namespace nttc
