// ML-DSA (FIPS 204): the kernels that runtime/ml-dsa calls, and how much of their work it keeps.
#include "compiler/scheme/ml-dsa/MlDsa.h"

#include "compiler/math/Modular.h"
#include "compiler/scheme/FlashTable.h"
#include "compiler/scheme/Keccak.h"
#include "compiler/scheme/PublicKey.h"
#include "compiler/scheme/ml-dsa/ExpandKey.h"
#include "compiler/scheme/signature/Verifier.h"

#include "llvm/Support/FormatVariadic.h"

namespace nttc::dsa {
namespace {

constexpr unsigned kPolyBytes = kRing.n * kValueBytes;
constexpr unsigned kQuarter = kRing.n / 4;
/// The fewest values whose w1 is whole lanes.
constexpr unsigned kHintChunk = 32;

/// A product with `shrink` is cheaper to reduce, and the inverse makes up for it at no cost.
/// -2^13 c t1 is the product of -32 c, which fits bytes, and 256 t1: `shrink_less` is 256 `shrink`.
constexpr auto kCommonKernels = std::to_array<KernelDefinition>({
    {"dsa_ntt", "(a: coeff words) -> ntt(a) as words"},
    {"dsa_intt", "(a: ntt words) -> grow * intt(a) as words"},
    {"dsa_use_hints", "chunk(hint_batch) (w: coeff words, h: coeff bits(1)) "
                      "-> use_hint(h, w, alpha) as bits(w1_bits) local"},
});

constexpr auto kWholeKernels = std::to_array<KernelDefinition>({
    {"dsa_from_z", "chunk(batch) (z: coeff bits(z_bits) local) -> each(gamma1) - z as words"},
    {"dsa_norm", "(z: coeff words) -> norm_max(z)"},
    {"dsa_from_c", "(c: small(32)) -> c as words"},
    {"dsa_from_t1", "chunk(batch) (t1: coeff bits(10) local) -> t1 as words"},
    {"dsa_pack", "(a: ntt words) -> a as bits(24)"},
    {"dsa_mul", "(t1: ntt words, c: ntt bits(24)) -> shrink_less * (t1 * c) as words"},
    {"dsa_mul_add", "chunk(batch) (a: ntt bits(24) local, z: ntt bits(24), sum: ntt words) "
                    "-> shrink * (a * z) + sum as words"},
    {"dsa_dot", "chunk(piece) (a: ntt bits(24) local[columns], z: ntt bits(24)[columns]) "
                "-> shrink * dot(a, z) as words"},
});

/// The folds multiply value by value, so they take their coefficients for transforms. z is stored
/// as gamma1 - z.
constexpr auto kQuarterKernels = std::to_array<KernelDefinition>({
    {"dsa_norm", "chunk(piece) (z: coeff bits(z_bits) local) -> norm_max(each(gamma1) - z)"},
    {"dsa_from_c", "degree(eighth) (c: small(32)) -> c as words"},
    {"dsa_fold_z", "chunk(piece) (z: ntt bits(z_bits) local[4]) "
                   "-> folded_gamma1 - shrink * dot(z, weights) as words local"},
    {"dsa_fold_t1", "chunk(piece) (t1: ntt bits(10) local[4]) "
                    "-> shrink_less * dot(t1, weights) as words local"},
    {"dsa_quarter_ntt", "degree(quarter) (a: coeff words) -> ntt(a) as words"},
    {"dsa_pack", "degree(eighth) (a: ntt words) -> a as bits(24)"},
    {"dsa_unpack", "degree(eighth) (a: ntt bits(24)) -> a as words"},
    {"dsa_mul_chunk", "chunk(batch) (t1: ntt bits(24) local, c: ntt bits(24)) "
                      "-> shrink * (t1 * c) as bits(24)"},
    {"dsa_mul_add_chunk",
     "chunk(batch) (a: ntt bits(24) local, z: ntt bits(24) local, sum: ntt bits(24)) "
     "-> shrink * (a * z) + sum as bits(24)"},
});

/// What a verification holds in RAM.
struct Holding {
  bool inQuarters;
  /// Transforms, beside the row's sum.
  unsigned keptPolys;

  [[nodiscard]] unsigned chunk() const { return inQuarters ? kPiece : 32; }
  [[nodiscard]] unsigned bufferBytes() const { return std::max(chunk() * kValueBytes, kHashBytes); }
};

/// From the fastest to the smallest.
std::vector<Holding> holdings(const ParameterSet &set) {
  std::vector<Holding> all{{.inQuarters = false, .keptPolys = set.l + 1}};
  for (unsigned kept = set.l + 1; kept-- != 0;)
    all.push_back({.inQuarters = true, .keptPolys = kept});
  return all;
}

/// Quarter j of a transform holds the values at t times the points of the transform of degree 64,
/// for t = root^(2 p(j) - 3). So coefficient i is weighted by t^i, and wraps around with a sign.
void addFoldingWeights(Scope &scope, int64_t factor, int64_t gamma1) {
  std::vector<int64_t> weights(size_t{4} * kRing.n);
  std::vector<int64_t> foldedGamma1(kRing.n);
  for (unsigned quarter = 0; quarter < 4; ++quarter) {
    const int64_t t =
        powMod(kRing.root, (2 * kRing.n) + (2 * reverseBits(quarter, 2)) - 3, kRing.q);
    for (unsigned i = 0; i < kRing.n; ++i) {
      const unsigned turn = i / kQuarter;
      const unsigned at = (quarter * kQuarter) + (i % kQuarter);
      const int64_t weight = (turn % 2 == 0 ? 1 : -1) * powMod(t, i, kRing.q);
      weights[(turn * kRing.n) + at] = residue(factor * weight, kRing.q);
      foldedGamma1[at] = residue(foldedGamma1[at] + (gamma1 * weight), kRing.q);
    }
  }
  scope.constants = {{"weights", weights}, {"folded_gamma1", foldedGamma1}};
}

Scope kernelScope(const Spec &spec, const ParameterSet &set, const Holding &holding) {
  Scope scope = spec.scope();
  const int64_t grow = int64_t{1} << (8 * kValueBytes);
  scope.numbers = {{"batch", holding.chunk()},
                   {"hint_batch", kHintChunk},
                   {"piece", kPiece},
                   {"columns", set.l + 1},
                   {"gamma1", set.gamma1},
                   {"alpha", (kRing.q - 1) / set.w1Values},
                   {"z_bits", set.zBits()},
                   {"w1_bits", set.w1Bits()},
                   {"grow", grow},
                   {"shrink", invMod(grow, kRing.q)},
                   {"quarter", kQuarter},
                   {"eighth", kQuarter / 2},
                   {"shrink_less", invMod(grow / 256, kRing.q)}};
  addFoldingWeights(scope, grow, set.gamma1);
  return scope;
}

std::string parameters(const Spec &spec, const ParameterSet &set, const Holding &holding) {
  const std::map<std::string, unsigned> numbers{{"@K@", set.k},
                                                {"@L@", set.l},
                                                {"@TAU@", set.tau},
                                                {"@OMEGA@", set.omega},
                                                {"@Z_LIMIT@", set.gamma1 - (set.tau * set.eta)},
                                                {"@COMMITMENT@", set.commitmentBytes},
                                                {"@Z_BITS@", set.zBits()},
                                                {"@W1_BITS@", set.w1Bits()},
                                                {"@IN_QUARTERS@", holding.inQuarters},
                                                {"@KEPT@", holding.keptPolys},
                                                {"@CHUNK@", holding.chunk()},
                                                {"@HINT_CHUNK@", kHintChunk},
                                                {"@PIECE@", kPiece}};
  Replacements values;
  for (const auto &[placeholder, number] : numbers)
    values[placeholder] = std::to_string(number);
  return runtimeFile(spec, "ml-dsa/dsa_parameters.h.in", values);
}

Verification verification(const Spec &spec, const ParameterSet &set, const Holding &holding,
                          bool pinned) {
  Verification way{
      .kernels = {"dsa_norm", "dsa_from_c", "dsa_ntt", "dsa_pack", "dsa_intt", "dsa_use_hints"}};
  auto add = [&](std::initializer_list<const char *> names) {
    way.kernels.insert(way.kernels.end(), names.begin(), names.end());
  };
  const unsigned sum = holding.inQuarters ? kPolyBytes + (kQuarter * kValueBytes) : 4 * kRing.n;
  const unsigned job =
      4 + (2 * kSpongeBytes) + sum + holding.bufferBytes() + (holding.keptPolys * kPolyBytes);
  // What the frames hold beside the job and these pieces, from `nttc_name_sig_verify` down.
  const unsigned framesAtSponge = holding.keptPolys == 0 ? 54 : 70;
  constexpr unsigned kFramesAtKernels = 72;
  unsigned pieces = 0;
  if (holding.inQuarters) {
    add({"dsa_fold_z", "dsa_quarter_ntt", "dsa_unpack", "dsa_mul_chunk", "dsa_mul_add_chunk"});
    if (!pinned)
      add({"dsa_fold_t1"});
    pieces = 4 * kPiece * set.zBits() / 8;
  } else if (pinned) {
    add({"dsa_from_z", "dsa_dot"});
    pieces = (set.l + 1) * kPiece * kValueBytes;
  } else {
    add({"dsa_from_z", "dsa_from_t1", "dsa_mul", "dsa_mul_add"});
  }
  way.stackAtKernels = job + kFramesAtKernels + pieces;
  // The hook is not called while the pieces of a fold are held, but a source is.
  way.stackElsewhere =
      std::max(job + framesAtSponge + spongeStackBytes(spec.optimizeSize),
               way.stackAtKernels + (holding.inQuarters ? kReadStackBytes : kHookStackBytes));
  way.flashBytes = pinned ? set.expandedKeyBytes() + 600 : 1200;
  return way;
}

Verifier design(const Spec &spec, const ParameterSet &set, const Holding &holding) {
  return {.title = set.title.str(),
          .description =
              llvm::formatv("/* {0} of FIPS 204, in its pure form: kind = \"{1}\". `ctx` "
                            "is the context string.",
                            set.title, set.kind),
          .sizes = {{"PUBLICKEYBYTES", set.publicKeyBytes()},
                    {"SIGNATUREBYTES", set.signatureBytes()},
                    {"MAX_CONTEXTBYTES", 255}},
          .bufferBytes = holding.bufferBytes(),
          .parameters = parameters(spec, set, holding),
          .hasSmallSponge = spec.optimizeSize,
          .flashBytes = holding.inQuarters ? 2200U : 1400U,
          .withKey = verification(spec, set, holding, false),
          .pinned = verification(spec, set, holding, true)};
}

/// How often a verification runs each kernel.
std::map<std::string, unsigned> kernelRuns(const ParameterSet &set, const Holding &holding) {
  const unsigned chunks = kRing.n / holding.chunk();
  const unsigned pieces = kRing.n / kPiece;
  std::map<std::string, unsigned> runs{{"dsa_intt", set.k},
                                       {"dsa_use_hints", set.k * kRing.n / kHintChunk}};
  if (!holding.inQuarters) {
    runs.insert({{"dsa_from_z", set.l * chunks},
                 {"dsa_norm", set.l},
                 {"dsa_from_t1", set.k * chunks},
                 {"dsa_ntt", set.l + 1 + set.k},
                 {"dsa_pack", set.l + 1},
                 {"dsa_mul", set.k},
                 {"dsa_mul_add", set.k * set.l * chunks},
                 {"dsa_dot", set.k * pieces}});
    return runs;
  }
  const unsigned folds = holding.keptPolys + (set.k * (set.l - holding.keptPolys));
  runs.insert({{"dsa_norm", set.l * pieces},
               {"dsa_ntt", set.k},
               {"dsa_from_c", 8 * set.k},
               {"dsa_fold_z", folds * pieces},
               {"dsa_fold_t1", set.k * pieces},
               {"dsa_quarter_ntt", 4 * (folds + set.k)},
               {"dsa_pack", 8 * (folds + (2 * set.k))},
               {"dsa_unpack", 8 * set.k},
               {"dsa_mul_chunk", set.k * chunks},
               {"dsa_mul_add_chunk", set.k * set.l * chunks}});
  return runs;
}

class MlDsa final : public PinnableScheme<ParameterSet> {
public:
  using PinnableScheme::PinnableScheme;
  [[nodiscard]] llvm::Expected<SchemePlan> plan(const Spec &spec) const override;
};

llvm::Expected<SchemePlan> MlDsa::plan(const Spec &spec) const {
  const std::vector<Holding> all = holdings(set);
  std::vector<Verifier> designs;
  designs.reserve(all.size());
  for (const Holding &holding : all)
    designs.push_back(design(spec, set, holding));
  const size_t chosen = chooseDesign(spec, designs, key.has_value());
  const Holding &holding = all[chosen];
  llvm::Expected<SchemePlan> plan = planVerifier(spec, designs[chosen], key);
  if (!plan)
    return plan;

  std::vector<KernelDefinition> kernels(kCommonKernels.begin(), kCommonKernels.end());
  llvm::append_range(kernels, holding.inQuarters ? llvm::ArrayRef(kQuarterKernels)
                                                 : llvm::ArrayRef(kWholeKernels));
  if (llvm::Error error =
          parseKernels(spec, kernelScope(spec, set, holding), kernels).moveInto(plan->kernels))
    return error;
  plan->runs = kernelRuns(set, holding);
  plan->fillsFlash = true;
  plan->symbols.emplace_back("dsa_*");
  plan->macros.emplace_back("DSA_H");
  plan->runtimeFiles.insert(plan->runtimeFiles.end(),
                            {"ml-dsa/dsa.h", "ml-dsa/dsa.c", "ml-dsa/dsa_sampling.c",
                             holding.inQuarters ? "ml-dsa/dsa_quarters.c" : "ml-dsa/dsa_whole.c"});
  if (key && offersPinned(spec))
    addFlashTable(spec, *plan, "dsa_pinned", expandKey(set, spec.transform(), *key));

  plan->facts["in_quarters"] = holding.inQuarters;
  plan->facts["kept_transforms"] = holding.keptPolys;
  if (holding.inQuarters)
    plan->notes.push_back(llvm::formatv("to fit the {0}, ML-DSA keeps {1} of its {2} transforms "
                                        "in RAM, and makes the others again for each row",
                                        spec.stackBudget ? "stack budget" : "part",
                                        holding.keptPolys, set.l + 1));
  return plan;
}

std::shared_ptr<const Scheme> read(KeyReader &keys, size_t kind) {
  const ParameterSet &set = kParameterSets.at(kind);
  // Any bytes of the right length are a key.
  return std::make_shared<MlDsa>(set, readPublicKey(keys, set.keyFormat()));
}

} // namespace
} // namespace nttc::dsa

nttc::SchemeFamily nttc::mlDsaFamily() {
  SchemeFamily family{
      .title = "ML-DSA", .standard = "FIPS 204", .keys = {kPublicKeyKey}, .read = dsa::read};
  for (const dsa::ParameterSet &set : dsa::kParameterSets)
    family.kinds.push_back({set.kind, dsa::kRing, set.keyFormat()});
  return family;
}
