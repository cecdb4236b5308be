// The candidates for a library: each variant, by each method, with the plans that suit the limits.
#include "compiler/pipeline/Kernels.h"

#include "compiler/pipeline/Compilation.h"

namespace nttc {
namespace {

using tuner::Cost;
using tuner::Limits;

/// From the fastest way to cut functions into kernels to the one that needs least.
constexpr std::array kCuts{Cut{.shapesProducts = true}, Cut{},
                           Cut{.shapesProducts = true, .frugal = true}, Cut{.frugal = true},
                           Cut{.frugal = true, .sharesTransforms = true}};

/// A budget replaces its default limit, but leaves the application an eighth of the flash.
Limits withBudgets(Limits limits, const Spec &spec) {
  if (spec.flashBudget) {
    limits.flashBudget = std::min(*spec.flashBudget, spec.part.flashBytes);
    limits.flash = std::max<int64_t>(limits.flash, spec.part.flashBytes / 8 * 7);
  }
  if (spec.stackBudget) {
    limits.ramBudget = *spec.stackBudget;
    limits.ram = tuner::kNoLimit;
  }
  return limits;
}

bool meetsBudgets(const Cost &cost, const Limits &limits) {
  return cost.flash <= limits.flashBudget && cost.ram <= limits.ramBudget;
}

bool meetsAll(const Cost &cost, const Limits &limits) {
  return meetsBudgets(cost, limits) && cost.flash <= limits.flash && cost.ram <= limits.ram;
}

class Chooser {
public:
  Chooser(const Spec &spec, llvm::ArrayRef<KernelRequest> variants)
      : spec(spec), variantCount(variants.size()), defaults(defaultLimits(spec, variants.front())),
        compilation(spec, variants) {}

  llvm::Expected<Outcome> run() {
    if (Draft *draft = spec.optimizeSize ? nullptr : compilation.draft(0, kFavourite))
      favourite = compilation.build(0, *draft, nullptr);
    const Limits limits = withBudgets(defaults, spec);
    std::optional<Outcome> chosen = bestWithin(limits);
    // Where the default limits bind, the library without budgets is a candidate too.
    if (chosen && favourite && limits != defaults && !meetsAll(favourite->cost, defaults) &&
        !meetsAll(favourite->cost, limits))
      if (std::optional<Outcome> usual = bestWithin(defaults);
          usual && meetsBudgets(usual->cost, limits) &&
          (usual->cost.cycles <= chosen->cost.cycles || !meetsBudgets(chosen->cost, limits)))
        chosen = std::move(usual);
    if (!chosen || compilation.hasFailed())
      return compilation.error();
    return std::move(*chosen);
  }

private:
  /// How far the plans of a candidate have been searched.
  enum class Known : uint8_t { Nothing, Favourite, Smallest, All };

  struct Candidate {
    size_t variant;
    Draft *draft;
    Known known = Known::Nothing;
    /// The best that it can still come to.
    Cost hope;
    tuner::Tuning tuning;
  };

  [[nodiscard]] int64_t favouriteCycles() const { return favourite ? favourite->cost.cycles : 0; }

  /// Each variant by each method.
  std::vector<Candidate> allCandidates(const Limits &limits) {
    // The methods for size save flash, and are not needed where only the default RAM is short.
    bool triesSmall = !favourite || tuner::needsOtherPlans(favourite->cost, limits);
    std::vector<Candidate> candidates;
    for (size_t variant : llvm::seq(variantCount)) {
      llvm::SetVector<Draft *> drafts;
      for (bool isSmall : {false, true})
        for (bool keepsTransforms : {false, true})
          for (Cut cut : kCuts)
            if (isSmall ? triesSmall : !spec.optimizeSize)
              drafts.insert(compilation.draft(variant, {isSmall, keepsTransforms, cut}));
      for (Draft *draft : drafts)
        if (auto overhead = draft ? compilation.overhead(variant, *draft) : std::nullopt)
          candidates.push_back({.variant = variant, .draft = draft, .hope = *overhead});
    }
    return candidates;
  }

  /// Takes the search for its plans one step further. False if none fits the registers.
  bool searchFurther(Candidate &candidate, const Limits &limits) {
    auto &[variant, draft, known, hope, tuning] = candidate;
    if (known == Known::Nothing)
      return tryFavouritePlans(candidate, limits);
    if (known == Known::Favourite) {
      known = Known::Smallest;
      hope.flash = compilation.leastFlash(variant, *draft).value_or(hope.flash);
      return true;
    }
    tuning = compilation.within(variant, *draft, limits, favouriteCycles()).value_or(tuning);
    known = Known::All;
    hope = tuning.cost;
    return true;
  }

  bool tryFavouritePlans(Candidate &candidate, const Limits &limits) {
    auto &[variant, draft, known, hope, tuning] = candidate;
    std::optional<tuner::Tuning> found = compilation.favourite(variant, *draft);
    if (!found)
      return false;
    tuning = std::move(*found);
    const Cost &cost = tuning.cost;
    const int64_t fastest = limits.optimizeSize
                                ? cost.cycles
                                : compilation.leastCycles(variant, *draft, limits).value_or(0);
    const bool isBest = cost.cycles == std::max(fastest, favouriteCycles());
    known = isBest && !tuner::needsOtherPlans(cost, limits) ? Known::All : Known::Favourite;
    hope = known == Known::All
               ? cost
               : Cost{fastest, hope.flash, cost.ram > limits.ramBudget ? hope.ram : cost.ram};
    return true;
  }

  /// Only the candidate that would win at its best is searched further, until that is a known one.
  std::optional<Candidate> searchBest(const Limits &limits) {
    std::vector<Candidate> candidates = allCandidates(limits);
    while (!candidates.empty()) {
      std::vector<Cost> costs;
      for (const Candidate &candidate : candidates) {
        Cost &cost = costs.emplace_back(candidate.hope);
        if (candidate.known != Known::All)
          cost.cycles = std::max(cost.cycles, favouriteCycles());
      }
      const auto best =
          std::next(candidates.begin(),
                    static_cast<ptrdiff_t>(tuner::chooseBehind(costs, limits, favouriteCycles())));
      if (best->known == Known::All)
        return *best;
      if (!searchFurther(*best, limits))
        candidates.erase(best);
    }
    return std::nullopt;
  }

  std::optional<Candidate> choose(const Limits &limits) {
    std::optional<Candidate> chosen = searchBest(limits);
    // No stack budget is refused before every strategy has been tried.
    if (chosen && chosen->tuning.cost.ram > limits.ramBudget &&
        compilation.searchShallower(chosen->variant, *chosen->draft, limits.ramBudget))
      if (auto tuning =
              compilation.within(chosen->variant, *chosen->draft, limits, favouriteCycles()))
        chosen->tuning = std::move(*tuning);
    return chosen;
  }

  std::optional<Outcome> bestWithin(const Limits &limits) {
    if (favourite && meetsAll(favourite->cost, limits))
      return favourite;
    // Trials compile each kernel alone, so the whole library may still be a few bytes larger.
    for (Limits asked = limits;;) {
      std::optional<Candidate> candidate = choose(asked);
      if (!candidate)
        return std::nullopt;
      const Cost &expected = candidate->tuning.cost;
      std::optional<Outcome> outcome =
          compilation.build(candidate->variant, *candidate->draft, &candidate->tuning);
      if (!outcome || outcome->cost.flash <= limits.flashBudget || !meetsBudgets(expected, asked))
        return outcome;
      asked.flashBudget = expected.flash - 1;
    }
  }

  const Spec &spec;
  size_t variantCount;
  Limits defaults;
  Compilation compilation;
  /// The library without any limits, for speed.
  std::optional<Outcome> favourite;
};

/// The figures that it names are those of one library, so they build.
llvm::Error checkBudgets(const Spec &spec, const Cost &cost) {
  const bool isAuto = spec.reduction == "auto";
  const bool lacksStack = cost.ram > spec.stackBudget.value_or(cost.ram);
  const bool lacksFlash = cost.flash > spec.flashBudget.value_or(cost.flash);
  if (cost.flash > spec.part.flashBytes && !lacksStack)
    return inputError(spec.placeOf("mcu"),
                      "the library takes " + llvm::Twine(cost.flash) + " bytes of flash, and " +
                          spec.part.name + " has " + llvm::Twine(spec.part.flashBytes),
                      std::string("choose a larger part, a smaller n or fewer exports") +
                          (isAuto ? "" : ", or reduction = \"auto\""));
  if (!lacksStack && !lacksFlash)
    return llvm::Error::success();
  const std::string what = lacksStack ? "stack" : "flash";
  const int64_t needed = lacksStack ? cost.ram : cost.flash;
  const int64_t allowed = lacksStack ? *spec.stackBudget : *spec.flashBudget;
  std::string remedy = "raise it to " + std::to_string(needed);
  if (lacksStack && lacksFlash)
    remedy += " and the flash budget to " + std::to_string(cost.flash);
  remedy += ", list fewer exports, or try another layout";
  return inputError(spec.placeOf("budget." + what),
                    "the " + what + " budget of " + llvm::Twine(allowed) + " bytes is " +
                        llvm::Twine(needed - allowed) + " bytes too small",
                    remedy + (isAuto ? "" : " or reduction = \"auto\""));
}

} // namespace

Limits defaultLimits(const Spec &spec, const KernelRequest &request) {
  int64_t stack = spec.functions.empty()
                      ? tuner::kNoLimit
                      : int64_t{spec.part.ramBytes} - 2 * int64_t{spec.polyBytes()};
  return {.optimizeSize = spec.optimizeSize,
          .flashBudget = spec.part.flashBytes,
          .flash = request.defaultFlash.value_or(spec.part.flashBytes / 2),
          .ram = stack};
}

/// The long searches only move reductions and registers.
bool surelyFits(const Cost &quickCost, const Spec &spec, const KernelRequest &request) {
  constexpr int64_t kSpareStackBytes = 64;
  const Cost most{.flash = quickCost.flash * 5 / 4, .ram = quickCost.ram + kSpareStackBytes};
  return meetsAll(most, withBudgets(defaultLimits(spec, request), spec));
}

llvm::Expected<Kernels> compileKernels(const Spec &spec, llvm::ArrayRef<KernelRequest> variants) {
  llvm::Expected<Outcome> outcome = Chooser(spec, variants).run();
  if (outcome && outcome->needsFarTables) {
    Spec far = spec;
    far.tables = Tables::Far;
    outcome = Chooser(far, variants).run();
  }
  if (!outcome)
    return outcome.takeError();
  if (llvm::Error error = checkBudgets(spec, outcome->cost))
    return error;
  return std::move(outcome->kernels);
}

} // namespace nttc
