#include "compiler/tuner/Tune.h"

#include "compiler/tuner/Candidates.h"
#include "compiler/tuner/Knobs.h"
#include "dialects/Attributes.h"

#include "mlir/IR/Threading.h"

#include <set>

using namespace mlir;

namespace nttc::tuner {
namespace {

constexpr Cost kAnyCost{std::numeric_limits<int64_t>::max(), kNoLimit, kNoLimit};

/// The most cycles and flash with which a candidate could be chosen before `best`.
Cost toBeat(const Cost &best, const Limits &limits, int64_t favouriteCycles) {
  if (best.ram > limits.ramBudget)
    return kAnyCost;
  const int64_t flash = limits.optimizeSize ? 0 : std::min(limits.flash, limits.flashBudget);
  const bool isRace = best.flash <= flash && best.cycles >= favouriteCycles;
  return {isRace ? best.cycles : kAnyCost.cycles, std::max(flash, best.flash)};
}

int64_t lookUp(const std::map<std::string, int64_t> &figures, func::FuncOp function,
               int64_t otherwise) {
  auto found = figures.find(function.getName().str());
  return found == figures.end() ? otherwise : found->second;
}

int64_t leastStackOf(ArrayRef<Trial> trials) {
  return std::ranges::min_element(trials, {}, &Trial::stack)->stack;
}

std::vector<Trial> quickFavourite(Bench &bench, const Aim &aim) {
  const std::vector<Trial> trials = searchPlans(bench, aim);
  return trials.empty() ? trials : std::vector{bestFor(trials, aim)};
}

void setPlan(ntt::Kernel kernel, const ntt::Plan &plan, Depth depth) {
  ntt::setPlan(kernel, plan);
  setDepth(kernel.function, depth);
}

} // namespace

Tuner::Tuner(ModuleOp module, Benches &benches, const Options &options) : module(module) {
  for (auto function : module.getOps<func::FuncOp>()) {
    std::optional<ntt::Kernel> kernel = ntt::Kernel::match(function);
    if (!kernel || (options.keepsPlans && function->hasAttr(ntt::kPlanAttr)))
      continue;
    Entry &entry = entries.emplace_back(*kernel, &benchFor(*kernel, benches), aimOf(*kernel));
    if (!options.reduction.empty())
      entry.aim.reduction = options.reduction;
  }
  std::ranges::stable_sort(entries, {}, [](Entry entry) {
    return std::tuple(entry.kernel.ring().getQ(), !entry.kernel.transform,
                      entry.kernel.isInverse());
  });
}

/// Kernels that share a bench are searched one after another, and the others side by side.
LogicalResult Tuner::search(std::vector<Trial> (*find)(Bench &, const Aim &), Plans &plans) {
  if (plans.empty()) {
    plans.resize(entries.size());
    llvm::MapVector<Bench *, SmallVector<size_t>> users;
    for (auto [index, entry] : llvm::enumerate(entries))
      users[entry.bench].push_back(index);
    parallelForEach(module.getContext(), users, [&](const auto &shared) {
      for (size_t index : shared.second)
        plans[index] = find(*shared.first, entries[index].aim);
    });
  }
  if (llvm::any_of(entries, [](const Entry &entry) { return entry.bench->hasFaulted(); }))
    return failure();
  for (auto [entry, trials] : llvm::zip(entries, plans)) {
    func::FuncOp function = entry.kernel.function;
    if (!trials.empty())
      continue;
    function->setAttr(kOutOfRegistersAttr, UnitAttr::get(module.getContext()));
    return function.emitError() << function.getName() << " does not fit the registers";
  }
  return success();
}

size_t Tuner::entryOf(func::FuncOp kernel) const {
  return llvm::find_if(entries,
                       [&](const Entry &entry) { return entry.kernel.function == kernel; }) -
         entries.begin();
}

FailureOr<Tuner::Load> Tuner::loadOf(const Runtime &runtime) {
  if (!callers) {
    std::vector<Caller> bounded;
    for (auto function : module.getOps<func::FuncOp>())
      if (!function.getOps<func::CallOp>().empty() &&
          failed(bounded.emplace_back(function).bound()))
        return failure();
    callers = std::move(bounded);
  }
  Load load{.rest = runtime.cost};
  for (Entry &entry : entries) {
    func::FuncOp function = entry.kernel.function;
    load.runs.push_back(function.isPublic() ? lookUp(runtime.runs, function, 1) : 0);
    load.above.push_back(lookUp(runtime.stackAbove, function, 0));
  }
  for (const Caller &caller : *callers) {
    const int64_t runs = lookUp(runtime.runs, caller.function, 1);
    const int64_t above = lookUp(runtime.stackAbove, caller.function, 0);
    load.rest.cycles += runs * caller.least.cycles;
    load.rest.flash += caller.least.flash;
    for (const Caller::Callee &callee : caller.callees) {
      if (const size_t index = entryOf(callee.function); index < entries.size()) {
        load.runs[index] += runs * callee.calls;
        load.above[index] = std::max(load.above[index], above + callee.stackAbove);
      }
    }
  }
  return load;
}

/// The depths at which the choice of plans changes, deepest first. The last is the least that any
/// combination meets, even if that is over the limit.
std::vector<int64_t> Tuner::stacksWithin(const Plans &plans, const Load &load, int64_t limit) {
  int64_t least = load.rest.ram;
  for (auto [trials, above] : llvm::zip(plans, load.above))
    least = std::max(least, above + leastStackOf(trials));
  std::set<int64_t> stacks{least};
  for (auto [trials, above] : llvm::zip(plans, load.above))
    for (const Trial &trial : trials)
      if (above + trial.stack > least && above + trial.stack <= limit)
        stacks.insert(above + trial.stack);
  return {stacks.rbegin(), stacks.rend()};
}

/// The best combinations within `most`, smallest first, with each caller at its least cost.
std::vector<Tuning> Tuner::hopes(const Plans &plans, const Load &load, Cost most) {
  std::vector<Choices> kernels;
  for (auto [trials, above, runs] : llvm::zip(plans, load.above, load.runs)) {
    kernels.push_back({{}, runs});
    for (const Trial &trial : trials)
      if (above + trial.stack <= most.ram)
        kernels.back().trials.push_back(&trial);
  }
  most.cycles -= most.cycles == kAnyCost.cycles ? 0 : load.rest.cycles;
  most.flash -= most.flash == kAnyCost.flash ? 0 : load.rest.flash;
  auto [known, isNew] = knownSelections.try_emplace({kernels, most.cycles, most.flash});
  if (isNew)
    known->second = bestSelections(kernels, most);
  std::vector<Tuning> front;
  for (const Selection &selection : known->second) {
    Cost &cost = front.emplace_back(load.rest, selection.trials).cost;
    cost.flash += selection.flash;
    for (auto [trial, above, runs] : llvm::zip(selection.trials, load.above, load.runs)) {
      cost.cycles += runs * trial->cycles;
      cost.ram = std::max(cost.ram, above + trial->stack);
    }
  }
  return front;
}

/// Replaces the least cost of each caller with the exact one.
LogicalResult Tuner::countCallers(Tuning &hope, const Runtime &runtime) {
  for (Caller &caller : *callers) {
    std::vector<const Trial *> trials;
    for (const Caller::Callee &callee : caller.callees) {
      const size_t index = entryOf(callee.function);
      trials.push_back(index < entries.size() ? hope.trials[index] : nullptr);
    }
    const FailureOr<Cost> own = caller.count(trials);
    if (failed(own))
      return failure();
    hope.cost.cycles +=
        lookUp(runtime.runs, caller.function, 1) * (own->cycles - caller.least.cycles);
    hope.cost.flash += own->flash - caller.least.flash;
    hope.cost.ram =
        std::max(hope.cost.ram, lookUp(runtime.stackAbove, caller.function, 0) + own->ram);
  }
  return success();
}

/// A combination is counted exactly only if it would win at its best. Shallower ones are looked at
/// while any could, so that a larger stack has all the candidates of a smaller.
FailureOr<Tuning> Tuner::pick(const Plans &plans, const Runtime &runtime, const Limits &limits,
                              int64_t favouriteCycles) {
  FailureOr<Load> load = loadOf(runtime);
  if (failed(load))
    return failure();
  std::vector<Tuning> pool;
  for (const int64_t stack : stacksWithin(plans, *load, limits.ramBudget)) {
    std::vector<bool> isExact(pool.size(), true);
    Cost most = pool.empty() ? kAnyCost : toBeat(pool.front().cost, limits, favouriteCycles);
    most.ram = stack;
    llvm::append_range(pool, hopes(plans, *load, most));
    isExact.resize(pool.size(), callers->empty());
    auto leader = [&] {
      std::vector<Cost> costs;
      for (auto [index, tuning] : llvm::enumerate(pool)) {
        Cost &cost = costs.emplace_back(tuning.cost);
        if (!isExact[index])
          cost.cycles = std::max(cost.cycles, favouriteCycles);
      }
      return chooseBehind(std::move(costs), limits, favouriteCycles);
    };
    size_t best = leader();
    const bool isSettled = isExact[best];
    for (; !isExact[best]; best = leader()) {
      if (failed(countCallers(pool[best], runtime)))
        return failure();
      isExact[best] = true;
    }
    pool = {pool[best]};
    if (isSettled)
      break;
  }
  return pool.front();
}

LogicalResult Tuner::applyQuickly() {
  if (failed(search(quickFavourite, quick)))
    return failure();
  for (auto [entry, trials] : llvm::zip(entries, quick))
    setPlan(entry.kernel, trials.front().plan, Depth::Final);
  return success();
}

FailureOr<Cost> Tuner::quickCost(const Runtime &runtime) {
  if (failed(search(quickFavourite, quick)))
    return failure();
  const FailureOr<Tuning> tuning = pick(quick, runtime, {});
  if (failed(tuning))
    return failure();
  return tuning->cost;
}

FailureOr<Cost> Tuner::overhead(const Runtime &runtime) {
  FailureOr<Load> load = loadOf(runtime);
  if (failed(load))
    return failure();
  for (const int64_t above : load->above)
    load->rest.ram = std::max(load->rest.ram, above);
  return load->rest;
}

/// A faster plan that was not worth its flash may be the only way to a smaller stack. Larger stack
/// budgets must then have it too.
FailureOr<int64_t> Tuner::leastCycles(const Runtime &runtime, const Limits &limits) {
  const FailureOr<Tuning> own = favourite(runtime);
  const FailureOr<Load> load = loadOf(runtime);
  if (failed(own) || failed(load))
    return failure();
  int64_t cycles = own->cost.cycles;
  if (limits.ramBudget == kNoLimit)
    return cycles;
  for (auto [entry, taken, runs] : llvm::zip(entries, own->trials, load->runs)) {
    int64_t fastest = taken->cycles;
    for (const Trial &trial : searchPlans(*entry.bench, entry.aim))
      if (trial.stack < taken->stack)
        fastest = std::min(fastest, trial.cycles);
    cycles -= runs * (taken->cycles - fastest);
  }
  return cycles;
}

FailureOr<int64_t> Tuner::leastFlash(const Runtime &runtime) {
  FailureOr<Load> load = loadOf(runtime);
  if (failed(load) || failed(search(smallestPlans, smallest)))
    return failure();
  const int64_t kernels = hopes(smallest, *load, kAnyCost).front().cost.flash - load->rest.flash;
  return load->rest.flash + kernels * (100 - kSharingGain) / 100;
}

FailureOr<Tuning> Tuner::favourite(const Runtime &runtime) {
  if (failed(search(favouritePlans, favourites)))
    return failure();
  // For speed, there is only one combination.
  return pick(favourites, runtime, {.optimizeSize = true});
}

FailureOr<Tuning> Tuner::within(const Runtime &runtime, Limits limits, int64_t favouriteCycles) {
  const FailureOr<int64_t> least = leastCycles(runtime, limits);
  if (failed(least) || failed(search(rangeOfPlans, ranges)))
    return failure();
  limits.ram = kNoLimit;
  // A default limit that only a larger stack could meet would make that larger budget slower.
  if (limits.ramBudget != kNoLimit) {
    const FailureOr<Tuning> leanest = pick(ranges, runtime, {.optimizeSize = true, .ramBudget = 0});
    if (failed(leanest))
      return failure();
    limits.flash = std::max(limits.flash, leanest->cost.flash);
  }
  return pick(ranges, runtime, limits, std::max(*least, favouriteCycles));
}

LogicalResult Tuner::searchShallower(const Runtime &runtime, int64_t stack) {
  FailureOr<Load> load = loadOf(runtime);
  if (failed(load))
    return failure();
  knownSelections.clear();
  auto depthOf = [&](size_t index) { return load->above[index] + leastStackOf(ranges[index]); };
  for (std::set<size_t> searched; !entries.empty();) {
    size_t deepest = std::ranges::max(llvm::to_vector(llvm::seq(entries.size())), {}, depthOf);
    if (depthOf(deepest) <= std::max(stack, load->rest.ram) || !searched.insert(deepest).second)
      break;
    const Entry &entry = entries[deepest];
    llvm::append_range(ranges[deepest],
                       shallowerPlans(*entry.bench, entry.aim, leastStackOf(ranges[deepest])));
    if (entry.bench->hasFaulted())
      return failure();
  }
  return success();
}

void Tuner::apply(const Tuning &tuning) {
  for (auto [entry, trial] : llvm::zip(entries, tuning.trials))
    setPlan(entry.kernel, trial->plan, trial->depth);
}

bool needsOtherPlans(const Cost &cost, const Limits &limits) {
  return cost.ram > limits.ramBudget ||
         (!limits.optimizeSize && cost.flash > std::min(limits.flash, limits.flashBudget));
}

} // namespace nttc::tuner
