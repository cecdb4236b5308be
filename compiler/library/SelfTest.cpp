#include "compiler/library/Sources.h"
#include "compiler/math/Polynomial.h"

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

} // namespace

std::string writeSelfTest(const Spec &spec) {
  Polynomial input(spec.n);
  uint32_t state = 0;
  for (int64_t &value : input) {
    state = mix(state, 0);
    value = state % spec.q;
  }
  Polynomial squared = multiplyInRing(input, input, spec.q, spec.wrap);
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
