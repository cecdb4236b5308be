// ML-KEM (FIPS 203): the kernels that runtime/ml-kem calls, and its place in a library.
#include "compiler/library/Runtime.h"
#include "compiler/scheme/Scheme.h"

#include "llvm/Support/FormatVariadic.h"

#include <array>

namespace nttc {
namespace {

constexpr unsigned kSeedBytes = 32;
constexpr unsigned kPackedPolyBytes = 384;
constexpr unsigned kEta2 = 2;
/// One block of the matrix takes 24 bytes of SHAKE, which is whole lanes and divides its rate.
constexpr unsigned kBlockValues = 16;
/// The fewest values whose noise is whole lanes of SHAKE when eta is 3.
constexpr unsigned kPieceValues = 32;

/// Bounds on the C and assembly as avr-gcc -Os builds them, which the tests hold: their flash, and
/// their stack apart from polynomials.
constexpr unsigned kRuntimeFlashBytes = 7800;
constexpr unsigned kRuntimeStackBytes = 740;

struct ParameterSet {
  unsigned k;
  unsigned eta1;
  unsigned du;
  unsigned dv;
  /// ML-KEM-768 samples one polynomial of y again for each row, to stay within 2 KB of stack.
  unsigned cachedPolys;

  [[nodiscard]] unsigned level() const { return 256 * k; }
  [[nodiscard]] unsigned publicKeyBytes() const { return (k * kPackedPolyBytes) + kSeedBytes; }
  [[nodiscard]] unsigned secretKeyBytes() const {
    return (k * kPackedPolyBytes) + publicKeyBytes() + (2 * kSeedBytes);
  }
  [[nodiscard]] unsigned ciphertextBytes() const { return 32 * ((k * du) + dv); }
};

ParameterSet parameterSet(SchemeSpec::Kind kind) {
  if (kind == SchemeSpec::Kind::MlKem512)
    return {.k = 2, .eta1 = 3, .du = 10, .dv = 4, .cachedPolys = 2};
  if (kind == SchemeSpec::Kind::MlKem768)
    return {.k = 3, .eta1 = 2, .du = 10, .dv = 4, .cachedPolys = 2};
  return {.k = 4, .eta1 = 2, .du = 11, .dv = 5, .cachedPolys = 4};
}

struct KernelDefinition {
  llvm::StringRef name;
  llvm::StringRef text;
};

/// runtime/ml-kem/kem_kernels.h declares these. Transforms and their sums are lazy where NAME_ntt
/// and NAME_intt are.
constexpr auto kKernels = std::to_array<KernelDefinition>({
    {"kem_pack", "(a: ntt@LAZY@) -> a as bits(12)"},
    {"kem_unpack_block", "chunk(@BLOCK@) (a: ntt bits(12) local) -> a as words local"},
    {"kem_find_unreduced", "chunk(@BLOCK@) (a: ntt bits(12) local) -> exceeds(a) as bits(1) local"},
    {"kem_mul", "chunk(@BLOCK@) (a: ntt words local, b: ntt@LAZY@) -> a * b@AS_LAZY@"},
    {"kem_mul_add", "chunk(@BLOCK@) (a: ntt words local, b: ntt@LAZY@, sum: ntt@LAZY@) "
                    "-> a * b + sum@AS_LAZY@"},
    {"kem_mul_packed_add", "chunk(@BLOCK@) (a: ntt words local, b: ntt bits(12), sum: ntt@LAZY@) "
                           "-> a * b + sum@AS_LAZY@"},
    {"kem_from_noise", "chunk(@PIECE@) (e: small(@ETA1@) local) -> e"},
    {"kem_compress_u", "chunk(@PIECE@) (a: coeff, e: small(@ETA2@) local) "
                       "-> compress(a + e, @DU@) as bits(@DU@) local"},
    {"kem_compress_v", "chunk(@PIECE@) (a: coeff, e: small(@ETA2@) local, m: coeff bits(1)) "
                       "-> compress(a + e + decompress(m, 1), @DV@) as bits(@DV@) local"},
    {"kem_decompress_u", "(u: coeff bits(@DU@)) -> decompress(u, @DU@)"},
    {"kem_decode", "(v: coeff bits(@DV@), product: coeff) "
                   "-> compress(decompress(v, @DV@) - product, 1) as bits(1)"},
});

Replacements placeholders(const Spec &spec, const ParameterSet &set) {
  Replacements values{{"@LAZY@", spec.storesLazily() ? " lazy" : ""},
                      {"@AS_LAZY@", spec.storesLazily() ? " as lazy" : ""}};
  const std::map<std::string, unsigned> numbers{{"@LEVEL@", set.level()},
                                                {"@K@", set.k},
                                                {"@ETA1@", set.eta1},
                                                {"@ETA2@", kEta2},
                                                {"@DU@", set.du},
                                                {"@DV@", set.dv},
                                                {"@CACHED@", set.cachedPolys},
                                                {"@BLOCK@", kBlockValues},
                                                {"@PIECE@", kPieceValues},
                                                {"@PK@", set.publicKeyBytes()},
                                                {"@SK@", set.secretKeyBytes()},
                                                {"@CT@", set.ciphertextBytes()}};
  for (const auto &[placeholder, number] : numbers)
    values[placeholder] = std::to_string(number);
  return values;
}

struct Operation {
  llvm::StringRef name;
  unsigned stackBytes;
  /// What the caller holds.
  unsigned bufferBytes;

  [[nodiscard]] unsigned ramBytes() const { return stackBytes + bufferBytes; }
};

/// The last needs the least RAM.
std::array<Operation, 4> operations(const Spec &spec, const ParameterSet &set) {
  const unsigned common = kRuntimeStackBytes + spec.polyBytes();
  const unsigned cached = common + (set.cachedPolys * kPackedPolyBytes);
  return {{{"keypair", common, set.publicKeyBytes() + set.secretKeyBytes() + (2 * kSeedBytes)},
           {"encaps", cached, set.publicKeyBytes() + set.ciphertextBytes() + kSeedBytes},
           {"decaps", cached, set.secretKeyBytes() + set.ciphertextBytes() + kSeedBytes},
           {"encaps_stream", common + spec.polyBytes(), kSeedBytes}}};
}

/// Refuses a part on which nothing can run, and notes each operation that the part cannot hold.
llvm::Error planMemory(const Spec &spec, const ParameterSet &set, SchemePlan &plan) {
  const std::array<Operation, 4> all = operations(spec, set);
  if (all.back().ramBytes() > spec.device.ramBytes)
    return inputError(spec.placeOf("mcu"),
                      llvm::formatv("ML-KEM needs at least {0} bytes of RAM, and {1} has {2}",
                                    all.back().ramBytes(), spec.device.name, spec.device.ramBytes),
                      "choose a part with 2 KB of RAM or more");
  llvm::json::Object stackBytes;
  for (const Operation &operation : all) {
    stackBytes[operation.name] = operation.stackBytes;
    plan.kernels.runtimeStackBytes = std::max(plan.kernels.runtimeStackBytes, operation.stackBytes);
    if (operation.ramBytes() > spec.device.ramBytes)
      plan.notes.push_back(llvm::formatv(
          "nttc_name_{0} needs about {1} bytes of RAM with its buffers, and {2} has {3}",
          operation.name, operation.ramBytes(), spec.device.name, spec.device.ramBytes));
  }
  plan.kernels.runtimeFlashBytes = kRuntimeFlashBytes;
  plan.facts["stack_bytes"] = std::move(stackBytes);
  plan.facts["runtime_flash_bytes"] = kRuntimeFlashBytes;
  return llvm::Error::success();
}

} // namespace

llvm::Expected<SchemePlan> planMlKem(const Spec &spec) {
  const ParameterSet set = parameterSet(spec.scheme.value_or(SchemeSpec{}).kind);
  const Replacements values = placeholders(spec, set);
  SchemePlan plan;
  if (llvm::Error error = planMemory(spec, set, plan))
    return error;

  for (const KernelDefinition &definition : kKernels) {
    llvm::Expected<Function> kernel =
        parseSchemeFunction(spec, definition.name, instantiate(spec, definition.text, values));
    if (!kernel)
      return kernel.takeError();
    plan.kernels.schemeFunctions.push_back(std::move(*kernel));
  }

  plan.runtimeFiles = {"common/macros.h",       "common/secret.h",      "common/secret.S",
                       "keccak/keccak.h",       "keccak/keccak.c",      "keccak/keccak_f1600.S",
                       "keccak/keccak_lanes.S", "ml-kem/kem_kernels.h", "ml-kem/kem_sampling.h",
                       "ml-kem/kem_sampling.c", "ml-kem/kem_pke.h",     "ml-kem/kem_pke.c",
                       "ml-kem/kem.c",          "ml-kem/crypto_kem.h"};
  plan.declarations = runtimeFile(spec, "ml-kem/declarations.h.in", values);
  plan.generatedFiles["src/nttc_name_kem_parameters.h"] =
      runtimeFile(spec, "ml-kem/kem_parameters.h.in", values);
  // The example comes with a key, which is for this parameter set.
  if (set.level() == 768)
    for (const char *file : {"pinned_key.ino", "public_key.h", "host.py"})
      plan.generatedFiles[std::string("examples/pinned_key/") + file] =
          runtimeFile(spec, std::string("ml-kem/pinned_key/") + file);

  plan.facts["public_key_bytes"] = set.publicKeyBytes();
  plan.facts["secret_key_bytes"] = set.secretKeyBytes();
  plan.facts["ciphertext_bytes"] = set.ciphertextBytes();
  return plan;
}

} // namespace nttc
