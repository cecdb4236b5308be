#include "compiler/spec/RingKeys.h"

#include "compiler/math/Primes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>

namespace nttc {
namespace {

using llvm::formatv;

constexpr int64_t kSmallestDegree = 4;
constexpr int64_t kLargestDegree = 4096;
constexpr int kLog2LargestBlock = 3;

unsigned completeLayers(const Spec &spec) { return std::countr_zero(spec.n); }

unsigned fewestLayers(const Spec &spec) {
  return std::max(1, std::countr_zero(spec.n) - kLog2LargestBlock);
}

int64_t rootOrder(const Spec &spec, unsigned layers) {
  return Transform::orderFor(layers, spec.cyclic);
}

unsigned log2RootOrder(const Spec &spec, unsigned layers) {
  return std::countr_zero(Transform::orderFor(layers, spec.cyclic));
}

std::string primesNear(const Spec &spec, unsigned layers) {
  std::vector<int64_t> primes = neighbouringPrimes(spec.q, rootOrder(spec, layers));
  return formatv("{0:$[ and ]}", llvm::make_range(primes.begin(), primes.end()));
}

std::string suggestPrimes(const Spec &spec, std::optional<unsigned> layers) {
  if (layers)
    return formatv("nearest primes that allow {0} layers: {1}", *layers, primesNear(spec, *layers));
  std::string complete = primesNear(spec, completeLayers(spec));
  std::string any = primesNear(spec, fewestLayers(spec));
  return "nearest primes that work: " + complete +
         (any == complete ? "" : "; with an incomplete transform: " + any);
}

void readDegree(KeyReader &keys, Spec &spec) {
  std::optional<int64_t> n = keys.integer("n");
  if (!n)
    keys.fail("n", "the spec does not give n", "add the ring's degree, as in n = 256");
  else if (*n > kLargestDegree)
    keys.fail("n", formatv("n = {0} is too large", *n), "the largest degree is 4096");
  else if (*n < kSmallestDegree)
    keys.fail("n", formatv("n = {0} is too small", *n), "give a power of two from 4 to 4096");
  else if (auto degree = static_cast<unsigned>(*n); !std::has_single_bit(degree))
    keys.fail("n", formatv("n = {0} is not a power of two", degree),
              formatv("the nearest are {0} and {1}. Another n is another ring, with other results",
                      std::bit_floor(degree), std::bit_ceil(degree)));
  else
    spec.n = degree;
}

std::optional<unsigned> readLayers(KeyReader &keys, const Spec &spec) {
  std::optional<int64_t> layers = keys.integer("layers");
  if (!layers)
    return std::nullopt;
  if (*layers >= int64_t{fewestLayers(spec)} && *layers <= int64_t{completeLayers(spec)})
    return static_cast<unsigned>(*layers);
  keys.fail("layers", formatv("layers = {0} is out of range for n = {1}", *layers, spec.n),
            formatv("give {0} to {1} layers, which leave blocks of at most 8 coefficients",
                    fewestLayers(spec), completeLayers(spec)));
  return std::nullopt;
}

void readModulusAndLayers(KeyReader &keys, Spec &spec) {
  std::optional<unsigned> layers = readLayers(keys, spec);
  std::optional<int64_t> q = keys.integer("q");
  if (!q) {
    keys.fail("q", "the spec does not give q", "add the prime modulus, as in q = 7681");
    return;
  }
  spec.q = *q;
  auto refuse = [&](const std::string &key, const llvm::Twine &reason) {
    keys.fail(key, "q = " + llvm::Twine(*q) + " " + reason,
              suggestPrimes(spec, layers) + ". Another q is another ring, with other results");
  };
  if (*q >= kModulusLimit)
    refuse("q", "is too large: it must be below 2^31");
  else if (*q < 3)
    refuse("q", "is not an odd prime");
  else if (int64_t factor = leastFactor(*q); factor != *q)
    refuse("q", formatv("is not prime: it is {0} * {1}", factor, *q / factor));
  if (keys.failed())
    return;
  unsigned allowed = std::countr_zero(static_cast<uint64_t>(*q - 1)) - log2RootOrder(spec, 0);
  spec.layers = layers.value_or(std::clamp(allowed, fewestLayers(spec), completeLayers(spec)));
  if (spec.layers > allowed)
    refuse(allowed >= fewestLayers(spec) ? "layers" : "q",
           formatv("lacks the roots of unity for n = {0}: {1} {4} a root of order {2}, but "
                   "{2} does not divide q - 1, which allows {3} {5}",
                   spec.n, spec.layers, rootOrder(spec, spec.layers), allowed,
                   spec.layers == 1 ? "layer needs" : "layers need",
                   allowed == 1 ? "layer" : "layers"));
}

void readRoot(KeyReader &keys, Spec &spec) {
  unsigned wanted = log2RootOrder(spec, spec.layers);
  int64_t smallest = smallestRoot(wanted, spec.q);
  spec.root = keys.integerIn("root", 1, spec.q - 1).value_or(smallest);
  std::optional<unsigned> actual = log2OrderOf(spec.root, spec.q);
  if (actual == wanted)
    return;
  std::string remedy = formatv("use root = {0}, or leave root out", smallest);
  for (unsigned layers = fewestLayers(spec); layers <= completeLayers(spec); ++layers)
    if (actual == log2RootOrder(spec, layers))
      remedy += formatv(", or set layers = {0}", layers);
  keys.fail("root",
            formatv("root = {0} has the wrong order modulo {1}: {2}, where {3} {4} layers need {5}",
                    spec.root, spec.q,
                    actual ? std::to_string(int64_t{1} << *actual) : "not a power of two",
                    spec.layers, spec.cyclic ? "cyclic" : "negacyclic", int64_t{1} << wanted),
            remedy + ". Another root gives another transform");
}

} // namespace

void readRing(KeyReader &keys, Spec &spec) {
  spec.cyclic = keys.choice("wrap", kWrapNames) != 0;
  spec.naturalOrder = keys.choice("order", kOrderNames) != 0;
  for (auto *step : {readDegree, readModulusAndLayers, readRoot})
    if (!keys.failed())
      step(keys, spec);
}

} // namespace nttc
