#include "compiler/tuner/Search.h"

#include "compiler/lowering/Target.h"
#include "compiler/ntt/Steps.h"
#include "compiler/tuner/Knobs.h"
#include "compiler/tuner/ProductPlans.h"
#include "dialects/zq/StrategyNames.h"

#include <set>

using namespace mlir;

namespace nttc::tuner {
namespace {

using ntt::LayerGroup;
using ntt::Plan;
using ntt::Twiddles;

/// The number of layers in each sweep.
using Shape = SmallVector<unsigned, 8>;

Shape shapeOf(const Trial &trial) {
  return llvm::map_to_vector<8>(trial.plan.groups, std::mem_fn(&LayerGroup::layers));
}

/// Those that no other beats in both cycles and flash, smallest first.
std::vector<Trial> paretoFront(std::vector<Trial> trials) {
  llvm::stable_sort(trials, [](const Trial &a, const Trial &b) {
    return std::pair(a.flash, a.cycles) < std::pair(b.flash, b.cycles);
  });
  std::vector<Trial> front;
  for (Trial &trial : trials)
    if (front.empty() || trial.cycles < front.back().cycles)
      front.push_back(std::move(trial));
  return front;
}

/// The Pareto front, and that of each grouping which comes near to the fastest.
std::vector<Trial> promising(const std::vector<Trial> &estimates) {
  std::vector<Trial> kept = paretoFront(estimates);
  std::map<Shape, std::vector<Trial>> byShape;
  for (const Trial &trial : estimates)
    if (!lags(trial.cycles, kept.back().cycles, kEstimateLag))
      byShape[shapeOf(trial)].push_back(trial);
  for (const auto &[shape, trials] : byShape)
    for (const Trial &trial : paretoFront(trials))
      if (llvm::none_of(kept, [&](const Trial &other) { return other.plan == trial.plan; }))
        kept.push_back(trial);
  return kept;
}

Plan withArithmetic(Plan plan, const Plan &arithmetic) {
  plan.strategy = arithmetic.strategy;
  plan.width = arithmetic.width;
  return plan;
}

/// The plans that differ from the plain one in how they multiply.
SmallVector<Plan> waysToMultiply(ntt::Kernel kernel, const Plan &plain) {
  auto products = llvm::to_vector(kernel.function.getOps<ntt::MulOp>());
  unsigned block = products.empty() ? 0 : products[0].getType().getTransform().blockSize();
  bool hasBits = llvm::any_of(kernel.function.getOps<ntt::ReadOp>(), [](ntt::ReadOp read) {
    return read.getBuffer().getType().getFormat() == zq::Format::Bits;
  });
  SmallVector<Plan> ways;
  auto add = [&](bool isWanted, auto... flags) {
    if (!isWanted)
      return;
    ways.push_back(plain);
    ((ways.back().*flags = true), ...);
  };
  add(block >= 2 && block <= 4, &Plan::descending);
  add(block > 2 && block <= 4, &Plan::descending, &Plan::rereads);
  add(block == 2 && products.size() > 1, &Plan::sums);
  add(block >= 2 && !hasBits && (block > 2 || products.size() > 1), &Plan::sums, &Plan::rereads);
  if (block != 0 && !kernel.function.getOps<ntt::ConstantOp>().empty()) {
    add(block <= 4);
    for (const Plan &way : SmallVector<Plan>(ways))
      ways.emplace_back(way).plainConstants = true;
  }
  return ways;
}

/// Code that runs twice is worth twice the flash.
Cost costFor(const Trial &trial, const Aim &aim) {
  return {trial.cycles * (aim.runsTwice ? 2 : 1), trial.allFlash(), trial.stack};
}

bool moves(ntt::Kernel kernel) { return !kernel.function.getOps<ntt::SubstituteOp>().empty(); }

/// Whether it moves the values of a transform so that no loop can follow them.
bool scatters(ntt::Kernel kernel) {
  const unsigned inverse = rootOrderFor(kernel.ring().getWrap(), kernel.ring().getN()) - 1;
  return kernel.basis() &&
         llvm::any_of(kernel.function.getOps<ntt::SubstituteOp>(),
                      [&](ntt::SubstituteOp move) { return move.getPower() != inverse; });
}

class Search {
public:
  Search(Bench &bench, const Aim &aim)
      : bench(bench), kernel(bench.kernel), ring(kernel.ring()), aim(aim),
        wantsFast(aim.breadth != Breadth::Smallest), wantsSmall(aim.breadth != Breadth::Fastest),
        wantsRange(aim.breadth == Breadth::Range),
        growth(aim.runsTwice || moves(kernel) ? kLavishGrowth : kUsualGrowth),
        machine(lowering::targetOf(kernel.function).estimates()) {}

  std::vector<Trial> run() {
    if (kernel.transform)
      exploreTransform();
    else if (kernel.product())
      exploreProduct();
    else
      explorePointwise();
    return trials;
  }

private:
  /// One plan for each strategy and width that applies.
  SmallVector<Plan> arithmetics(bool forSize = false) {
    SmallVector<Plan> plans;
    for (const StrategyName &strategy : strategyNames())
      if ((aim.reduction == "auto" ? forSize || !strategy.isForLoops
                                   : aim.reduction == strategy.name) &&
          strategyApplies(strategy.name, ring.getQ()) && (multiplies(kernel) || plans.empty()))
        for (unsigned width : ntt::widthsFor(ring.getQ()))
          plans.push_back({strategy.name.str(), width});
    return plans;
  }

  std::optional<Trial> attempt(const Plan &plan) {
    for (const Trial &known : trials)
      if (known.plan == plan)
        return known;
    std::optional<Trial> trial = bench.run(plan, Depth::Quick);
    if (trial)
      trials.push_back(*trial);
    return trial;
  }

  /// The plans of the trials that come within `percent` of the best of their width, in speed or in
  /// size. Widths differ most in how seldom they reduce, which a short trial does not show.
  SmallVector<Plan> contenders(ArrayRef<Trial> probes, bool bySize, int64_t percent = kPlainLag) {
    auto figure = [&](const Trial &trial) { return bySize ? trial.allFlash() : trial.cycles; };
    SmallVector<Plan> plans;
    for (const Trial &probe : probes)
      if (llvm::none_of(probes, [&](const Trial &other) {
            return other.plan.width == probe.plan.width &&
                   lags(figure(probe), figure(other), percent);
          }))
        plans.push_back(probe.plan);
    return plans;
  }

  void exploreProduct() {
    const ProductSearch search{machine.dataBytes, wantsFast, wantsSmall};
    for (const std::vector<Plan> &plans :
         productPlans(kernel.product(), arithmetics().back(), search))
      std::ignore =
          llvm::any_of(plans, [&](const Plan &plan) { return attempt(plan).has_value(); });
  }

  /// A wipe does not count, so the loop is counted alone where that might matter.
  bool isLong(const Trial &trial) {
    if (trial.flash <= growth.unrolledBytes ||
        trial.flash > growth.unrolledBytes + kMostWipeBytes ||
        trial.plan.unroll * 2 > growth.unroll)
      return trial.flash > growth.unrolledBytes;
    return bench.run(trial.plan, Depth::Sweep).value_or(trial).flash > growth.unrolledBytes;
  }

  void explorePointwise() {
    func::FuncOp function = kernel.function;
    bool hasProduct = !function.getOps<ntt::MulOp>().empty();
    unsigned block = hasProduct ? kernel.basis().blockSize() : 1;
    bool hasBits = llvm::any_of(function.getArgumentTypes(), [](Type type) {
      auto buffer = dyn_cast<zq::BufferType>(type);
      return buffer && buffer.getFormat() == zq::Format::Bits;
    });
    for (Plan plan : arithmetics(wantsSmall)) {
      size_t before = trials.size();
      // Other strategies try only the way of multiplying that is best so far.
      const bool isFirst = plan.strategy == arithmetics().front().strategy;
      if (!isFirst && before != 0)
        attempt(withArithmetic(bestFor(trials, aim).plan, plan));
      for (bool tiled : {false, true}) {
        plan.tiled = tiled;
        bool isWanted = tiled ? hasBits && (wantsSmall || trials.size() == before)
                              : wantsSmall || trials.size() == before;
        if (isWanted && block <= 4)
          attempt(plan);
      }
      if (isFirst)
        for (const Plan &way : waysToMultiply(kernel, {plan.strategy, plan.width}))
          attempt(way);
      plan.rolled = true;
      if (block > 1 && (wantsSmall || trials.size() == before))
        attempt(plan);
    }
    if (!wantsFast)
      return;
    const std::vector<Trial> rolledUp = trials;
    for (Plan plan : contenders(rolledUp, false)) {
      // Unrolling hardly changes which strategy is best for a way of multiplying.
      const int64_t own = scoreOf(*attempt(plan));
      if (llvm::any_of(rolledUp, [&](const Trial &other) {
            return other.plan.width == plan.width && withArithmetic(other.plan, plan) == plan &&
                   lags(own, scoreOf(other), kRivalLag);
          }))
        continue;
      // A string of bits has unrolled its loop already.
      const unsigned period =
          hasProduct || moves(kernel) || !function.getOps<ntt::InvertOp>().empty()
              ? 1
              : ntt::periodOf(function);
      bool isShort = period != 1 && !isLong(*attempt(plan));
      for (plan.unroll = 2 * block * period;
           !plan.rolled && (plan.unroll <= growth.unroll || isShort); plan.unroll *= 2) {
        std::optional<Trial> trial = attempt(plan);
        // For an inverse it is the number of blocks that share a power, which takes no more code.
        if (!trial || (function.getOps<ntt::InvertOp>().empty() && isLong(*trial)))
          break;
        isShort = trial->flash <= kTinyBytes && plan.unroll < ring.getN();
      }
      plan.unroll = ring.getN();
      if (moves(kernel) && (ring.getN() <= kMostStraightMoves || scatters(kernel)))
        attempt(plan);
    }
  }

  SmallVector<LayerGroup> variantsOf(unsigned first, unsigned layers, const Plan &plan) {
    ntt::Span column = ntt::columnOf(kernel.basis(), {first, layers});
    unsigned blocks = ring.getN() / column.extent();
    unsigned columns = column.stride;
    unsigned values = plan.width * column.count;
    unsigned twiddles = (column.count - 1) * bytesOf(ring.getQ());
    if (values + plan.width + bytesOf(ring.getQ()) > machine.dataBytes)
      return {};
    bool canHoist = blocks > 1 && columns > 1 && values + twiddles < machine.dataBytes;
    SmallVector<LayerGroup> variants{
        {first, layers, canHoist ? Twiddles::Hoisted : Twiddles::Streamed}};
    if (canHoist && wantsRange)
      variants.push_back({first, layers});
    if (wantsFast && columns > 1) {
      unsigned butterflies = ntt::butterfliesIn(kernel.basis(), {first, layers}) / columns;
      if (blocks > 1 && blocks <= growth.inlinedBlocks && butterflies <= growth.inlinedButterflies)
        variants.push_back({first, layers, Twiddles::Inlined});
      unsigned unroll = columns <= 4 || layers == 1 ? 4 : 2;
      while (columns % unroll != 0)
        --unroll;
      if (unroll > 1 && (canHoist || blocks == 1))
        variants.push_back({first, layers, variants[0].twiddles, unroll});
    }
    llvm::erase_if(variants,
                   [&](const LayerGroup &group) { return !ntt::isPossible(kernel, group); });
    return variants;
  }

  std::optional<Trial> countSweep(Plan plan, LayerGroup group) {
    plan.groups = {group};
    std::optional<Trial> sweep = bench.run(plan, Depth::Sweep);
    // Twiddles that do not fit the registers can still be read as they are needed.
    if (!sweep && group.twiddles == Twiddles::Hoisted && group.unroll == 1)
      return countSweep(plan, {group.first, group.layers});
    if (sweep && group.twiddles == Twiddles::Inlined && sweep->flash > kMostSweepBytes)
      return std::nullopt;
    return sweep;
  }

  /// The wanted sweeps that fit the registers, each counted alone, by its first layer.
  std::vector<Trial> countSweeps(const Plan &plan,
                                 function_ref<bool(const LayerGroup &)> isWanted) {
    std::vector<Trial> sweeps;
    unsigned layers = kernel.basis().getLayers();
    for (unsigned first = 0; first < layers; ++first)
      for (unsigned count = 1; count <= kMostLayersInASweep && first + count <= layers; ++count)
        for (const LayerGroup &group : variantsOf(first, count, plan))
          if (auto sweep = isWanted(group) ? countSweep(plan, group) : std::nullopt)
            sweeps.push_back(*sweep);
    return sweeps;
  }

  /// Sweeps hardly affect each other, so their counts are added up.
  std::vector<Trial> estimateGroupings(Plan plan, ArrayRef<Trial> sweeps,
                                       int64_t stack = kNoLimit) {
    unsigned layers = kernel.basis().getLayers();
    std::vector<std::vector<Trial>> upTo(layers + 1);
    plan.groups.clear();
    upTo[0].push_back({plan, 0, machine.prologueBytes});
    for (unsigned first = 0; first < layers; ++first) {
      upTo[first] = promising(upTo[first]);
      for (const Trial &sweep : sweeps) {
        const LayerGroup &group = sweep.plan.groups.front();
        if (group.first != first || sweep.stack > stack)
          continue;
        for (Trial longer : upTo[first]) {
          auto &groups = longer.plan.groups;
          groups.insert(kernel.isInverse() ? groups.begin() : groups.end(), group);
          longer.cycles += sweep.cycles;
          longer.flash += sweep.flash - machine.prologueBytes;
          longer.lookupFlash = sweep.lookupFlash;
          upTo[first + group.layers].push_back(longer);
        }
      }
    }
    return promising(upTo[layers]);
  }

  void exploreStacks(const Plan &arithmetic, ArrayRef<Trial> sweeps) {
    std::set<int64_t> stacks;
    for (const Trial &sweep : sweeps)
      stacks.insert(sweep.stack);
    for (int64_t stack : stacks)
      if (auto estimates = estimateGroupings(arithmetic, sweeps, stack); !estimates.empty())
        attempt(bestFor(estimates, aim).plan);
  }

  /// From the smallest plan up, each that is clearly faster than the last.
  void exploreSizes(const std::vector<Trial> &estimates) {
    int64_t last = kNoLimit;
    for (const Trial &estimate : paretoFront(estimates))
      if (lags(last, estimate.cycles, kStepLag) && attempt(estimate.plan))
        last = estimate.cycles;
  }

  [[nodiscard]] int64_t scoreOf(const Trial &trial) const {
    return wantsFast ? price(costFor(trial, aim)) : trial.allFlash();
  }

  /// The best plan of each of the best groupings.
  SmallVector<Plan> leaders(std::vector<Trial> estimates, size_t count, int64_t percent) {
    std::ranges::stable_sort(estimates, {}, [&](const Trial &each) { return scoreOf(each); });
    std::set<Shape> shapes;
    SmallVector<Plan> plans;
    for (const Trial &estimate : estimates)
      if (shapes.size() < count && shapes.insert(shapeOf(estimate)).second &&
          !lags(scoreOf(estimate), scoreOf(estimates.front()), percent))
        plans.push_back(estimate.plan);
    return plans;
  }

  void exploreGroupings(const Plan &arithmetic) {
    // Unrolling saves about as much in any grouping, so it is counted only for the best.
    std::vector<Trial> sweeps =
        countSweeps(arithmetic, [](const LayerGroup &group) { return group.unroll == 1; });
    std::set<std::pair<unsigned, unsigned>> unrolled;
    for (const Plan &plan :
         leaders(estimateGroupings(arithmetic, sweeps), kUnrolledGroupings, kEstimateLag))
      for (const LayerGroup &group : plan.groups)
        unrolled.emplace(group.first, group.layers);
    sweeps = countSweeps(arithmetic, [&](const LayerGroup &group) {
      return group.unroll == 1 || wantsRange || unrolled.contains({group.first, group.layers});
    });
    if (wantsRange)
      exploreStacks(arithmetic, sweeps);
    std::vector<Trial> estimates = estimateGroupings(arithmetic, sweeps);
    if (wantsRange)
      exploreSizes(estimates);
    for (const Plan &plan : leaders(estimates, kFinalists, kFinalistLag))
      attempt(plan);
  }

  /// Nothing if one does not fit the registers.
  std::optional<int64_t> cyclesOfSweeps(const Plan &plan) {
    int64_t cycles = 0;
    for (const LayerGroup &group : plan.groups) {
      std::optional<Trial> sweep = countSweep(plan, group);
      if (!sweep)
        return std::nullopt;
      cycles += sweep->cycles;
    }
    return cycles;
  }

  /// Whether another arithmetic, with the sweeps that are best so far, is too far behind to catch
  /// up.
  bool lagsBehind(Plan plan) {
    if (trials.empty())
      return false;
    Trial leader = bestFor(trials, aim);
    // Another width leaves room for other sweeps, so these say little about it.
    if (llvm::none_of(trials, [&](const Trial &trial) { return trial.plan.width == plan.width; }))
      return false;
    plan.groups = leader.plan.groups;
    if (auto own = cyclesOfSweeps(plan), best = cyclesOfSweeps(leader.plan);
        own && best && lags(*own, *best, kSweepsLag))
      return true;
    std::optional<Trial> trial = attempt(plan);
    return trial && lags(trial->cycles, leader.cycles, kFinalistLag);
  }

  void exploreFastTransforms(ArrayRef<Plan> plans) {
    std::vector<Trial> probes;
    const unsigned layer = std::min(2U, kernel.basis().getLayers() - 1);
    for (const Plan &plan : plans) {
      const auto variants = variantsOf(layer, 1, plan);
      if (auto probe = countSweep(plan, variants.empty() ? LayerGroup{layer} : variants.front()))
        probes.push_back(*probe);
    }
    std::ranges::stable_sort(probes, {}, &Trial::cycles);
    SmallVector<Plan> explored;
    for (const Plan &plan : contenders(probes, false, kProbeLag)) {
      if (lagsBehind(plan))
        continue;
      exploreGroupings(plan);
      explored.push_back(plan);
    }
    // The best sweeps of one strategy may suit another better still.
    for (const Plan &plan : explored)
      if (!trials.empty() && plan.width == bestFor(trials, aim).plan.width)
        attempt(withArithmetic(bestFor(trials, aim).plan, plan));
  }

  void exploreSmallTransforms(ArrayRef<Plan> plans) {
    std::vector<Trial> plain;
    for (const Plan &plan : plans) {
      if (std::optional<Trial> trial = attempt(layerByLayer(kernel, plan)))
        plain.push_back(*trial);
      if (Plan looped = inLoops(kernel, plan); wantsSmall && looped.hasLoops())
        attempt(looped);
    }
    for (const Plan &plan : contenders(plain, true))
      if (wantsFast || !lags(attempt(plan)->allFlash(), bestFor(trials, aim).allFlash(), kLoopLag))
        exploreGroupings(plan);
  }

  void exploreTransform() {
    // A sum that memory cannot hold is reduced in every sweep, so its further byte never pays.
    auto fitsWords = [&](const Plan &plan) {
      return plan.width <= (bytesOf(ring.getQ()) <= 2 ? 2 : 4);
    };
    if (wantsFast)
      exploreFastTransforms(llvm::filter_to_vector(arithmetics(), fitsWords));
    if (wantsSmall || trials.empty())
      exploreSmallTransforms(llvm::filter_to_vector(arithmetics(wantsSmall), fitsWords));
  }

  Bench &bench;
  ntt::Kernel kernel;
  ntt::RingAttr ring;
  const Aim &aim;
  bool wantsFast;
  bool wantsSmall;
  bool wantsRange;
  Growth growth;
  const lowering::Estimates &machine;
  std::vector<Trial> trials;
};

} // namespace

bool multiplies(ntt::Kernel kernel) {
  return kernel.transform || llvm::any_of(kernel.function.getOps(),
                                          llvm::IsaPred<ntt::MulOp, ntt::ScaleOp, ntt::InvertOp>);
}

Aim aimOf(ntt::Kernel kernel) {
  auto module = kernel.function->getParentOfType<ModuleOp>();
  Aim aim;
  if (auto goal = module->getAttrOfType<ntt::GoalAttr>(ntt::kGoalAttr))
    aim = {goal.getReduction().str(), goal.getSize() ? Breadth::Smallest : Breadth::Fastest};
  else if (zq::ArithmeticAttr arithmetic = zq::arithmeticOf(kernel.function))
    aim.reduction = arithmetic.getStrategy();
  // The moduli of a lifted ring are not all within one strategy's reach.
  if (!strategyApplies(aim.reduction, kernel.ring().getQ()))
    aim.reduction = "auto";
  auto callsIt = [&](func::CallOp call) { return call.getCallee() == kernel.function.getName(); };
  if (kernel.transform && kernel.function.isPrivate())
    for (auto caller : module.getOps<func::FuncOp>())
      aim.runsTwice |= llvm::count_if(caller.getOps<func::CallOp>(), callsIt) > 1;
  return aim;
}

const Trial &bestFor(ArrayRef<Trial> trials, const Aim &aim) {
  return trials[choose(
      llvm::map_to_vector(trials, [&](const Trial &trial) { return costFor(trial, aim); }),
      {.optimizeSize = aim.breadth == Breadth::Smallest})];
}

Plan layerByLayer(ntt::Kernel kernel, Plan plan) {
  plan.groups.clear();
  unsigned layers = kernel.transform ? kernel.basis().getLayers() : 0;
  for (unsigned layer = 0; layer < layers; ++layer)
    plan.groups.push_back({kernel.isInverse() ? layers - 1 - layer : layer});
  return plan;
}

Plan inLoops(ntt::Kernel kernel, Plan plan) {
  std::vector<LayerGroup> single = layerByLayer(kernel, plan).groups;
  plan.groups.clear();
  for (const LayerGroup &next : single) {
    plan.groups.push_back(next);
    if (plan.groups.size() == 1)
      continue;
    const LayerGroup &last = plan.groups.end()[-2];
    LayerGroup joined{std::min(last.first, next.first), last.layers + 1, Twiddles::Looped};
    if (ntt::isPossible(kernel, joined)) {
      plan.groups.pop_back();
      plan.groups.back() = joined;
    }
  }
  return plan;
}

std::vector<Trial> searchPlans(Bench &bench, const Aim &aim) { return Search(bench, aim).run(); }

} // namespace nttc::tuner
