#include "compiler/tuner/Candidates.h"

#include "compiler/tuner/Knobs.h"
#include "dialects/zq/StrategyNames.h"

using namespace mlir;

namespace nttc::tuner {
namespace {

Aim with(Aim aim, Breadth breadth) {
  aim.breadth = breadth;
  return aim;
}

void add(std::vector<Trial> &trials, const Trial &trial) {
  if (llvm::none_of(trials, [&](const Trial &known) {
        return known.depth == trial.depth && known.plan == trial.plan;
      }))
    trials.push_back(trial);
}

/// The long searches mostly find cheaper reductions, but those may not fit the registers.
Trial polished(Bench &bench, const Trial &quick) {
  return bench.run(quick.plan, Depth::Final).value_or(quick);
}

/// Whether it is the fastest of its strategy within its stack, and near to the fastest of all.
bool leadsAtItsStack(const Trial &trial, ArrayRef<Trial> trials) {
  return llvm::none_of(trials, [&](const Trial &other) {
    return other.stack <= trial.stack &&
           lags(trial.cycles, other.cycles,
                other.plan.strategy == trial.plan.strategy ? 0 : kPolishLag);
  });
}

/// Whether no plan that is as small is faster. The long searches also save stack, so the
/// favourite's strategy is compared only with itself.
bool leadsAtItsFlash(const Trial &trial, ArrayRef<Trial> trials, const Trial &favourite) {
  const std::string &usual = favourite.plan.strategy;
  return llvm::none_of(trials, [&](const Trial &other) {
    return other.allFlash() <= trial.allFlash() && other.cycles < trial.cycles &&
           (trial.plan.strategy != usual || other.plan.strategy == usual);
  });
}

/// The strategies that an aim allows, as far as they give different code.
SmallVector<std::string> strategiesOf(const Bench &bench, const Aim &aim) {
  SmallVector<std::string> names;
  for (const StrategyName &strategy : strategyNames())
    if ((aim.reduction == "auto" || aim.reduction == strategy.name) &&
        strategyApplies(strategy.name, ntt::Kernel(bench.kernel).ring().getQ()) &&
        (names.empty() || multiplies(bench.kernel)))
      names.push_back(strategy.name.str());
  return names;
}

} // namespace

std::vector<Trial> favouritePlans(Bench &bench, const Aim &aim) {
  if (aim.breadth == Breadth::Smallest)
    return smallestPlans(bench, aim);
  const std::vector<Trial> trials = searchPlans(bench, aim);
  return trials.empty() ? trials : std::vector{polished(bench, bestFor(trials, aim))};
}

/// Each strategy is searched as if it were named, since kernels of one strategy share its tables.
std::vector<Trial> smallestPlans(Bench &bench, const Aim &aim) {
  std::vector<Trial> all;
  for (const std::string &strategy : strategiesOf(bench, aim)) {
    std::vector<Trial> trials = searchPlans(bench, {strategy, Breadth::Smallest, aim.runsTwice});
    std::ranges::stable_sort(trials, {}, &Trial::allFlash);
    llvm::append_range(all, trials);
    for (const Trial &trial : ArrayRef(trials).take_front(kFinalists))
      if (!lags(trial.allFlash(), trials.front().allFlash(), kPolishLag))
        add(all, polished(bench, trial));
  }
  return all;
}

std::vector<Trial> rangeOfPlans(Bench &bench, const Aim &aim) {
  std::vector<Trial> fastest = favouritePlans(bench, with(aim, Breadth::Fastest));
  std::vector<Trial> trials = smallestPlans(bench, aim);
  if (fastest.empty() || trials.empty())
    return fastest.empty() ? trials : fastest;
  const Trial &favourite = fastest.front();
  const Trial smallest = std::ranges::min(trials, {}, &Trial::allFlash);
  add(trials, favourite);

  std::vector<Trial> range = searchPlans(bench, with(aim, Breadth::Range));
  for (const Trial &trial : range)
    add(trials, trial);
  for (const Trial &trial : range)
    if ((trial.allFlash() < favourite.allFlash() && trial.cycles > favourite.cycles &&
         leadsAtItsFlash(trial, range, favourite)) ||
        (trial.stack < favourite.stack && leadsAtItsStack(trial, range)))
      add(trials, polished(bench, trial));

  // A plan that beats the favourite would make a budget faster than none, and one that beats the
  // smallest would make it smaller than size. They stay only as the one way to some stack.
  auto isBeyond = [&](const Trial &trial) {
    return (trial.cycles < favourite.cycles && trial.allFlash() > smallest.allFlash()) ||
           trial.allFlash() < std::min(smallest.allFlash(), favourite.allFlash());
  };
  int64_t leastStack = favourite.stack;
  for (const Trial &trial : trials)
    if (!isBeyond(trial))
      leastStack = std::min(leastStack, trial.stack);
  std::erase_if(trials,
                [&](const Trial &trial) { return isBeyond(trial) && trial.stack >= leastStack; });
  return trials;
}

std::vector<Trial> shallowerPlans(Bench &bench, const Aim &aim, int64_t stack) {
  std::vector<Trial> trials;
  for (const std::string &strategy : strategiesOf(bench, aim)) {
    std::vector<Trial> found = searchPlans(bench, {strategy, Breadth::Range});
    std::ranges::stable_sort(found, {}, &Trial::stack);
    for (const Trial &trial : ArrayRef(found).take_front(kFinalists))
      trials.push_back(polished(bench, trial));
    llvm::append_range(trials, found);
  }
  std::erase_if(trials, [&](const Trial &trial) { return trial.stack >= stack; });
  return trials;
}

} // namespace nttc::tuner
