#include "compiler/scheme/RingLweKernels.h"

#include "compiler/library/Runtime.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SHA256.h"

namespace nttc {
namespace {

/// The transform of `a`, by the rule in docs/ring-lwe.md. Stored keys depend on it.
std::vector<int64_t> sharedPolynomial(const Spec &spec, llvm::StringRef seed) {
  std::vector<int64_t> values;
  for (uint32_t counter = 0; values.size() < spec.n; ++counter) {
    llvm::SHA256 hash;
    hash.update("nttc ring-lwe a");
    for (uint32_t word : {spec.n, static_cast<uint32_t>(spec.q), counter}) {
      std::array<uint8_t, 4> bytes{};
      llvm::support::endian::write32le(bytes.data(), word);
      hash.update(bytes);
    }
    hash.update(seed);
    std::array<uint8_t, 32> digest = hash.final();
    for (size_t at = 0; at < digest.size() && values.size() < spec.n; at += 4) {
      int64_t value = llvm::support::endian::read32le(&digest[at]) & ((1U << spec.coeffBits()) - 1);
      if (value < spec.q)
        values.push_back(value);
    }
  }
  return values;
}

using Definitions = std::vector<std::pair<llvm::StringRef, llvm::StringRef>>;

Definitions definitions(bool inPlace, bool truncates) {
  Definitions list{{"exceeds", "(y: coeff $BITS) -> exceeds(y) as bits(1)"},
                   {"mul_a", "(e: ntt$WORK, f: ntt$WORK) -> a * e + f$AS_WIRE"},
                   {"negate", "(e: ntt$WORK) -> -e$AS_WIRE"}};
  if (!inPlace)
    list.emplace_back("noise_ntt", "(e: $NOISE) -> ntt(e)$AS_WORK");
  if (inPlace || !truncates)
    list.emplace_back("embed", "$CHUNK (e: $NOISE local, m: coeff bits(1) local) -> e + m * $HALF");
  if (truncates) {
    list.emplace_back("exceeds_truncated", "(y: coeff $KEPT) -> exceeds(y, $DROP) as bits(1)");
    list.emplace_back("mask", "(p: ntt$WIRE, e: ntt$WORK) -> p * e");
    list.emplace_back("truncate", "$CHUNK (w: coeff, e: $NOISE local, m: coeff bits(1) local) -> "
                                  "truncate(w + e + m * $HALF, $DROP) as $KEPT");
    list.emplace_back(
        "decode", "(w: coeff, c2: coeff $KEPT) -> $DECODE(w + recentre(c2, $DROP)$END as bits(1)");
    if (!inPlace)
      list.emplace_back("unmask", "(c1: ntt$WIRE, s: ntt$WIRE) -> c1 * s");
  } else {
    list.emplace_back("mask", "(p: ntt$WIRE, e: ntt$WORK, f: ntt$WORK) -> p * e + f$AS_WIRE");
    list.emplace_back("decode", "(w: coeff) -> $DECODE(w$END as bits(1)");
    if (!inPlace)
      list.emplace_back("unmask", "(c1: ntt$WIRE, s: ntt$WIRE, c2: ntt$WIRE) -> c1 * s + c2");
  }
  return list;
}

} // namespace

RingLweShape::RingLweShape(const Spec &spec, const SchemeSpec &scheme)
    : polyBytes(spec.n / 8 * spec.coeffBits()),
      ciphertextBytes((2 * polyBytes) - (spec.n / 8 * scheme.dropBits)),
      messageBytes(spec.n / 8 / scheme.redundancy),
      inPlace(spec.layout == Layout::Packed && spec.coeffBits() >= 8),
      chunk(inPlace ? std::min(16U, 8 * messageBytes) : 8 * messageBytes) {}

llvm::Expected<std::vector<Function>> ringLweKernels(const Spec &spec, const SchemeSpec &scheme,
                                                     unsigned tail) {
  const RingLweShape shape(spec, scheme);
  auto call = [](const std::string &name, unsigned argument) {
    return name + "(" + std::to_string(argument) + ")";
  };
  const std::string bits = call("bits", spec.coeffBits());
  const bool lazy = spec.layout != Layout::Packed;
  const bool pairs = scheme.redundancy == 2;
  // WIRE is a polynomial in a key or a ciphertext, and WORK one that only kernels see.
  const Replacements words{{"$BITS", bits},
                           {"$KEPT", call("bits", spec.coeffBits() - scheme.dropBits)},
                           {"$WIRE", shape.inPlace ? "" : " " + bits},
                           {"$AS_WIRE", shape.inPlace ? "" : " as " + bits},
                           {"$WORK", lazy ? " lazy" : ""},
                           {"$AS_WORK", lazy ? " as lazy" : ""},
                           {"$NOISE", call("small", tail)},
                           {"$CHUNK", call("chunk", shape.chunk)},
                           {"$HALF", std::to_string((spec.q - 1) / 2)},
                           {"$DROP", std::to_string(scheme.dropBits)},
                           {"$DECODE", pairs ? "decode_pair" : "compress"},
                           {"$END", pairs ? ")" : ", 1)"}};
  const NamedConstants constants{{"a", sharedPolynomial(spec, scheme.aSeed)}};

  std::vector<Function> kernels;
  for (auto [name, text] : definitions(shape.inPlace, scheme.dropBits > 0)) {
    llvm::Expected<Function> kernel =
        parseSchemeFunction(spec, "rlwe_" + name.str(), instantiate(spec, text, words), constants);
    if (!kernel)
      return kernel.takeError();
    kernels.push_back(std::move(*kernel));
  }
  return kernels;
}

} // namespace nttc
