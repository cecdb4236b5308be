// The plans that a budget chooses from: the union of the searches that could be asked for by name.
#include "compiler/tuner/Knobs.h"
#include "compiler/tuner/Search.h"
#include "dialects/zq/StrategyNames.h"

using namespace mlir;

namespace nttc::tuner {
namespace {

class BudgetSearch {
public:
  BudgetSearch(Bench &bench, const Aim &aim)
      : bench(bench), aim(aim), q(bench.kernel.ring().getQ()) {}

  std::vector<Trial> run() {
    std::vector<Trial> usual = searchPlans(bench, unbudgeted(aim.reduction, aim.optimizeSize));
    if (usual.empty())
      return searchPlans(bench, aim);
    const ntt::Plan leader = bestFor(usual, aim, q).plan;
    keep(usual);
    polish(leader);
    searchStrategy(leader.strategy);
    // Without a multiplication, every strategy gives the same code.
    if (aim.reduction != "auto" || !multiplies(bench.kernel))
      return trials;
    for (const StrategyName &strategy : strategyNames())
      if (strategy.name != leader.strategy && strategyApplies(strategy.name, q) &&
          (isPromising(strategy.name, leader) || aim.triesEveryStrategy))
        searchStrategy(strategy.name);
    return trials;
  }

private:
  [[nodiscard]] Aim unbudgeted(StringRef reduction, bool optimizeSize) const {
    return {reduction.str(), optimizeSize, aim.bytesPerCycle};
  }

  void keep(ArrayRef<Trial> found) {
    for (const Trial &trial : found)
      if (llvm::none_of(trials, [&](const Trial &known) {
            return known.depth == trial.depth && known.plan == trial.plan;
          }))
        trials.push_back(trial);
  }

  void polish(const ntt::Plan &plan) {
    if (std::optional<Trial> trial = bench.run(plan, Depth::Final))
      keep(*trial);
  }

  /// Whether another strategy is clearly faster, and no worse in what a budget limits.
  [[nodiscard]] bool isBeaten(const Trial &trial, int64_t percent) const {
    return llvm::any_of(trials, [&](const Trial &other) {
      return other.plan.strategy != trial.plan.strategy &&
             lags(trial.cycles, other.cycles, percent) &&
             (!(aim.spansFlash || aim.optimizeSize) ||
              lags(trial.allFlash(), other.allFlash(), percent)) &&
             (!aim.spansStack || other.stack <= trial.stack);
    });
  }

  /// Tries a strategy at both ends: on the leader's plan, and on the plainest and smallest.
  bool isPromising(StringRef strategy, ntt::Plan plan) {
    plan.strategy = strategy.str();
    std::vector<Trial> ends;
    const ntt::Plan plain = layerByLayer(bench.kernel, {plan.strategy, plan.width});
    for (const ntt::Plan &end :
         {plan, plain, aim.spansFlash ? inLoops(bench.kernel, plain) : plain})
      if (std::optional<Trial> trial = bench.run(end, Depth::Quick))
        ends.push_back(*trial);
    keep(ends);
    return ends.empty() ||
           !llvm::all_of(ends, [&](const Trial &end) { return isBeaten(end, kStrategyLag); });
  }

  void searchStrategy(StringRef strategy) {
    Aim named = aim;
    named.reduction = strategy.str();
    named.optimizeSize = false;
    std::vector<Trial> picks;
    for (const Aim &each : {unbudgeted(strategy, true), unbudgeted(strategy, false), named}) {
      std::vector<Trial> found = searchPlans(bench, each);
      if (found.empty())
        continue;
      keep(found);
      picks.push_back(bestFor(found, each, q));
      // The smallest plan without a loop over layers is far faster, so it is an end as well.
      if (auto unlooped = llvm::filter_to_vector(
              found, [](const Trial &trial) { return !trial.plan.hasLoops(); });
          !unlooped.empty())
        picks.push_back(bestFor(unlooped, each, q));
      if (!each.spansStack)
        continue;
      unsigned least = std::ranges::min_element(found, {}, &Trial::stack)->stack;
      llvm::erase_if(found, [&](const Trial &trial) { return trial.stack > least; });
      picks.push_back(bestFor(found, each, q));
    }
    for (const Trial &pick : picks)
      if (aim.triesEveryStrategy || !isBeaten(pick, kPolishLag))
        polish(pick.plan);
  }

  Bench &bench;
  const Aim &aim;
  int64_t q;
  std::vector<Trial> trials;
};

} // namespace

std::vector<Trial> searchForBudgets(Bench &bench, const Aim &aim) {
  return BudgetSearch(bench, aim).run();
}

} // namespace nttc::tuner
