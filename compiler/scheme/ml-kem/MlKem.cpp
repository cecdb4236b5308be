// ML-KEM (FIPS 203): the kernels that runtime/ml-kem calls, and its place in a library.
#include "compiler/scheme/ml-kem/MlKem.h"

#include "compiler/library/Names.h"
#include "compiler/library/Runtime.h"
#include "compiler/scheme/Keccak.h"
#include "compiler/scheme/StackGuard.h"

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

/// The structures in runtime/ml-kem, apart from polynomials: a workspace, and what an encryption
/// adds to it.
constexpr unsigned kWorkspaceBytes = 302;
constexpr unsigned kEncryptionBytes = 47;
/// The permutation is every function's deepest call. Kernels and callbacks begin this much higher.
constexpr unsigned kPermutationStackBytes = 235;
constexpr unsigned kRoomForKernels = 160;

struct ParameterSet {
  llvm::StringRef kind;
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

constexpr FixedRing kRing{.n = 256, .q = 3329, .layers = 7, .root = 17};
constexpr auto kParameterSets = std::to_array<ParameterSet>({
    {.kind = "ml-kem-512", .k = 2, .eta1 = 3, .du = 10, .dv = 4, .cachedPolys = 2},
    {.kind = "ml-kem-768", .k = 3, .eta1 = 2, .du = 10, .dv = 4, .cachedPolys = 2},
    {.kind = "ml-kem-1024", .k = 4, .eta1 = 2, .du = 11, .dv = 5, .cachedPolys = 4},
});

constexpr auto kKernels = std::to_array<KernelDefinition>({
    {"kem_pack", "(a: ntt transform) -> a as bits(12)"},
    {"kem_unpack_block", "chunk(block) (a: ntt bits(12) local) -> a as words local"},
    {"kem_find_unreduced", "chunk(block) (a: ntt bits(12) local) -> exceeds(a) as bits(1) local"},
    {"kem_mul", "chunk(block) (a: ntt words local, b: ntt transform) -> a * b as transform"},
    {"kem_mul_add", "chunk(block) (a: ntt words local, b: ntt transform, sum: ntt transform) "
                    "-> a * b + sum as transform"},
    {"kem_mul_packed_add", "chunk(block) (a: ntt words local, b: ntt bits(12), sum: ntt transform) "
                           "-> a * b + sum as transform"},
    {"kem_from_noise", "chunk(piece) (e: small(eta1) local) -> e"},
    {"kem_compress_u", "chunk(piece) (a: coeff, e: small(eta2) local) "
                       "-> compress(a + e, du) as bits(du) local"},
    {"kem_compress_v", "chunk(piece) (a: coeff, e: small(eta2) local, m: coeff bits(1)) "
                       "-> compress(a + e + decompress(m, 1), dv) as bits(dv) local"},
    {"kem_decompress_u", "(u: coeff bits(du)) -> decompress(u, du)"},
    {"kem_decode", "(v: coeff bits(dv), product: coeff) "
                   "-> compress(decompress(v, dv) - product, 1) as bits(1)"},
});

Scope kernelScope(const Spec &spec, const ParameterSet &set) {
  Scope scope = spec.scope();
  scope.numbers = {{"eta1", set.eta1}, {"eta2", kEta2},         {"du", set.du},
                   {"dv", set.dv},     {"block", kBlockValues}, {"piece", kPieceValues}};
  // Transforms and their sums are lazy where NAME_ntt and NAME_intt are.
  scope.storages["transform"] = {.lazy = spec.storesLazily()};
  return scope;
}

Replacements placeholders(const ParameterSet &set) {
  Replacements values;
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

std::vector<PublicFunction> publicFunctions(const Spec &spec, const ParameterSet &set) {
  auto encrypting = [](std::vector<std::string> kernels) {
    kernels.insert(kernels.end(), {"ntt", "intt", "kem_from_noise", "kem_unpack_block", "kem_mul",
                                   "kem_compress_u", "kem_compress_v"});
    return kernels;
  };
  const unsigned workspace = kWorkspaceBytes + spec.polyBytes();
  const unsigned encryption = workspace + kEncryptionBytes;
  const unsigned cache = set.cachedPolys * kPackedPolyBytes;
  // `frames` is the most that a supported compiler adds at any level, with return addresses of
  // three bytes. The tests hold it.
  auto function = [](const char *name, std::vector<std::string> kernels, unsigned memory,
                     unsigned frames, unsigned buffers) {
    const unsigned deepest = kStackAtGuard + memory + frames + kPermutationStackBytes;
    return PublicFunction{.name = name,
                          .kernels = std::move(kernels),
                          .stackBytes = deepest - kRoomForKernels,
                          .stackBytesBesideKernels = deepest,
                          .bufferBytes = buffers};
  };
  return {function("keypair", {"ntt", "kem_from_noise", "kem_pack", "kem_mul_packed_add"},
                   workspace, 110, set.publicKeyBytes() + set.secretKeyBytes() + (2 * kSeedBytes)),
          function("encaps", encrypting({"kem_find_unreduced", "kem_pack", "kem_mul_packed_add"}),
                   encryption + cache, 110,
                   set.publicKeyBytes() + set.ciphertextBytes() + kSeedBytes),
          function("decaps",
                   encrypting({"kem_decompress_u", "kem_mul_add", "kem_decode", "kem_pack",
                               "kem_mul_packed_add"}),
                   encryption + cache + kSeedBytes, 122,
                   set.secretKeyBytes() + set.ciphertextBytes() + kSeedBytes),
          function("encaps_stream", encrypting({"kem_find_unreduced", "kem_mul_add"}),
                   encryption + spec.polyBytes(), 112, kSeedBytes)};
}

/// A bound on the C and assembly as avr-gcc -Os builds them, which the tests hold.
unsigned runtimeFlashBytes(const Spec &spec) {
  struct Part {
    unsigned bytes;
    std::vector<llvm::StringRef> users;
  };
  const std::vector<Part> parts{{5000, {"keypair", "encaps", "decaps", "encaps_stream"}},
                                {1000, {"encaps", "decaps", "encaps_stream"}},
                                {300, {"encaps", "encaps_stream"}},
                                {500, {"keypair"}},
                                {200, {"encaps"}},
                                {600, {"decaps"}},
                                {200, {"encaps_stream"}}};
  unsigned bytes = 0;
  for (const Part &part : parts)
    if (llvm::any_of(part.users, [&](llvm::StringRef user) { return spec.offers(user); }))
      bytes += part.bytes;
  return bytes;
}

/// Refuses a part on which nothing can run.
llvm::Error checkRam(const Spec &spec, llvm::ArrayRef<PublicFunction> functions) {
  unsigned least = ~0U;
  for (const PublicFunction &function : functions)
    least = std::min(least, function.stackBytesBesideKernels + function.bufferBytes);
  if (least <= spec.device.ramBytes)
    return llvm::Error::success();
  return inputError(spec.placeOf("mcu"),
                    llvm::formatv("ML-KEM needs at least {0} bytes of RAM, and {1} has {2}", least,
                                  spec.device.name, spec.device.ramBytes),
                    "choose a part with 2 KB of RAM or more");
}

class MlKem final : public Scheme {
public:
  explicit MlKem(const ParameterSet &set) : set(set) {}

  [[nodiscard]] llvm::json::Object describe() const override {
    return llvm::json::Object{{"kind", set.kind}};
  }
  [[nodiscard]] llvm::Expected<SchemePlan> plan(const Spec &spec) const override;

private:
  ParameterSet set;
};

llvm::Expected<SchemePlan> MlKem::plan(const Spec &spec) const {
  SchemePlan plan;
  plan.title = set.kind.upper();
  plan.functions = publicFunctions(spec, set);
  if (llvm::Error error = checkRam(spec, plan.functions))
    return error;
  if (llvm::Error error =
          parseKernels(spec, kernelScope(spec, set), kKernels).moveInto(plan.kernels))
    return error;
  plan.runtimeFlashBytes = runtimeFlashBytes(spec);

  plan.symbols = {"reader",
                  "writer",
                  "declassify",
                  "kem_check_and_hash_key",
                  "kem_decapsulate",
                  "kem_encapsulate",
                  "kem_encryption",
                  "kem_make_keys",
                  "kem_multiply_block",
                  "kem_multiply_entry",
                  "kem_next_noise",
                  "kem_pke_decrypt",
                  "kem_pke_encrypt",
                  "kem_pke_keypair",
                  "kem_read",
                  "kem_sink",
                  "kem_source",
                  "kem_write",
                  "kem_y",
                  "kem_start_noise",
                  "kem_transformed_noise",
                  "kem_workspace",
                  "secret_copy",
                  "secret_differs",
                  "secret_select",
                  "secret_wipe",
                  "secret_wipe_stack",
                  "secret_wipe_stack_to"};
  plan.macros = {"ALGNAME",         "PUBLICKEYBYTES", "SECRETKEYBYTES",
                 "CIPHERTEXTBYTES", "BYTES",          "ERROR_INVALID_KEY",
                 "ERROR_CALLBACK",  "SECRET_H",       "CRYPTO_KEM_H"};

  Replacements values = placeholders(set);
  values["@SKETCH_HEADER@"] = sketchHeader(spec);
  values["@MAKE_WAY@"] =
      spec.name != "crypto_kem"
          ? ""
          : "/* The library's own function of this name takes a seed. */\n"
            "#define crypto_kem_keypair(pk, sk) crypto_kem_fresh_keypair(pk, sk)\n";
  plan.runtimeFiles = {"common/secret.h",       "common/secret.S",      "ml-kem/kem_sampling.h",
                       "ml-kem/kem_sampling.c", "ml-kem/kem_pke.h",     "ml-kem/kem_pke.c",
                       "ml-kem/kem.c",          "ml-kem/kem_streams.h", "ml-kem/kem_streams.c"};
  addKeccak(spec, plan);
  addStackGuard(spec, plan);
  plan.declarations = runtimeFile(spec, "ml-kem/declarations.h.in", values);
  plan.generatedFiles["src/nttc_name_kem_parameters.h"] =
      runtimeFile(spec, "ml-kem/kem_parameters.h.in", values);
  plan.generatedFiles["src/nttc_name_crypto_kem.h"] =
      runtimeFile(spec, "ml-kem/crypto_kem.h.in", values);
  // The example comes with a key, which is for this parameter set.
  if (set.level() == 768 && spec.offers("encaps_stream"))
    for (const char *file : {"pinned_key.ino", "public_key.h", "host.py"})
      plan.generatedFiles[std::string("examples/pinned_key/") + file] =
          runtimeFile(spec, std::string("ml-kem/pinned_key/") + file, values);

  llvm::json::Object stackBytes;
  for (const PublicFunction &function : plan.functions)
    stackBytes[function.name] = function.stackBytesBesideKernels;
  plan.facts["stack_bytes"] = std::move(stackBytes);
  plan.facts["runtime_flash_bytes"] = plan.runtimeFlashBytes;
  plan.facts["public_key_bytes"] = set.publicKeyBytes();
  plan.facts["secret_key_bytes"] = set.secretKeyBytes();
  plan.facts["ciphertext_bytes"] = set.ciphertextBytes();
  return plan;
}

} // namespace

SchemeFamily mlKemFamily() {
  SchemeFamily family{.title = "ML-KEM",
                      .standard = "FIPS 203",
                      .read = [](KeyReader &, size_t kind) -> std::shared_ptr<const Scheme> {
                        return std::make_shared<MlKem>(kParameterSets.at(kind));
                      }};
  for (const ParameterSet &set : kParameterSets)
    family.kinds.push_back({set.kind, kRing});
  return family;
}

} // namespace nttc
