#include "compiler/avr/Backend.h"
#include "compiler/ntt/Passes.h"
#include "compiler/pipeline/Tune.h"
#include "compiler/spec/StrategyNames.h"
#include "dialects/avr/Avr.h"

#include <set>

using namespace mlir;

namespace nttc {
namespace {

using ntt::LayerGroup;
using ntt::Plan;
using ntt::Twiddles;

/// What is left of 32 registers beside r0, r1, zero, a pointer and a counter.
constexpr unsigned kDataRegisters = 26;
/// More than this in one pass would outgrow the flash that a transform gets by default.
constexpr unsigned kInlinedButterflies = 48;
/// Saving and restoring registers, which a whole transform does only once.
constexpr int64_t kPrologueBytes = 50;

/// The number of layers in each pass.
using Shape = SmallVector<unsigned, 8>;

Shape shapeOf(const Trial &trial) {
  return llvm::map_to_vector<8>(trial.plan.groups, std::mem_fn(&LayerGroup::layers));
}

/// A pass that is counted alone cannot know how narrow its input will be, so estimates err by a few
/// percent. This keeps the Pareto front, and that of each grouping which comes as near to the
/// fastest.
std::vector<Trial> promising(const std::vector<Trial> &estimates) {
  std::vector<Trial> kept = paretoFront(estimates);
  std::map<Shape, std::vector<Trial>> byShape;
  for (const Trial &trial : estimates)
    if (100 * trial.cycles <= 105 * kept.back().cycles)
      byShape[shapeOf(trial)].push_back(trial);
  for (const auto &[shape, trials] : byShape)
    for (const Trial &trial : paretoFront(trials))
      if (llvm::none_of(kept, [&](const Trial &other) { return other.plan == trial.plan; }))
        kept.push_back(trial);
  return kept;
}

class Explorer {
public:
  Explorer(ntt::Kernel kernel, Session &session, const Goal &goal, bool broad)
      : kernel(kernel), ring(kernel.ring()), session(session), goal(goal), broad(broad) {}

  std::vector<Trial> run() {
    if (kernel.transform)
      exploreTransform();
    else
      explorePointwise();
    return trials;
  }

private:
  /// One plan for each strategy and width that applies.
  SmallVector<Plan> arithmetics(bool multiplies) {
    SmallVector<Plan> plans;
    for (const StrategyName &strategy : strategyNames())
      if ((goal.reduction == "auto" || goal.reduction == strategy.name) &&
          bitsOf(ring.getQ()) <= strategy.maxBits && (multiplies || plans.empty()))
        for (unsigned width : ntt::widthsFor(ring.getQ()))
          plans.push_back({strategy.name.str(), width});
    return plans;
  }

  /// A pass from the middle of a transform takes, and may leave, whatever memory holds.
  void isolate(ntt::Kernel copy, const Plan &plan) {
    const LayerGroup &group = plan.groups.front();
    bool atTop = group.first == 0;
    bool atBlocks = group.first + group.layers == ring.getLayers();
    if (kernel.isInverse() ? atBlocks : atTop)
      return;
    Interval held = copy.write.getBuffer().getType().capacity();
    held.hi = std::min(held.hi, maxOfBytes(plan.width));
    copy.function.setArgAttr(0, zq::kRangeAttr, zq::RangeAttr::get(ring.getContext(), held));
  }

  std::optional<Trial> compile(const Plan &plan, bool onePass) {
    OwningOpRef<ModuleOp> module = ModuleOp::create(kernel.function.getLoc());
    (*module)->setAttrs(kernel.function->getParentOp()->getAttrDictionary());
    func::FuncOp function = kernel.function.clone();
    module->push_back(function);
    function->setAttr(kEffortAttr,
                      Builder(function).getI64IntegerAttr(onePass ? kPassEffort : kKernelEffort));
    ntt::Kernel copy = ntt::Kernel::match(function).value_or(kernel);
    if (onePass)
      isolate(copy, plan);
    ntt::lowerToZq(copy, plan);
    if (failed(lowerForCounting(*module, session)))
      return std::nullopt;
    KernelReport report = avr::measure(function);
    Trial trial{plan, static_cast<int64_t>(report.cycles), report.flashBytes, 0, report.stackBytes};
    for (auto table : module->getOps<avr::TableOp>())
      trial.sharedFlash +=
          table.getPageAligned() ? static_cast<int64_t>(table.getBytes().size()) : 0;
    trial.flash -= trial.sharedFlash;
    return trial;
  }

  std::optional<Trial> attempt(const Plan &plan) {
    for (const Trial &known : trials)
      if (known.plan == plan)
        return known;
    std::optional<Trial> trial = compile(plan, false);
    if (trial)
      trials.push_back(*trial);
    return trial;
  }

  /// The plans of the trials that come within `percent` of the best of their width, in speed or in
  /// size. Widths differ most in how seldom they reduce, which a short trial does not show.
  SmallVector<Plan> contenders(ArrayRef<Trial> probes, bool bySize, int64_t percent = 10) {
    auto figure = [&](const Trial &trial) {
      return bySize ? trial.flash + trial.sharedFlash : trial.cycles;
    };
    SmallVector<Plan> plans;
    for (const Trial &probe : probes)
      if (llvm::none_of(probes, [&](const Trial &other) {
            return other.plan.width == probe.plan.width &&
                   100 * figure(probe) > (100 + percent) * figure(other);
          }))
        plans.push_back(probe.plan);
    return plans;
  }

  void explorePointwise() {
    func::FuncOp function = kernel.function;
    bool hasProduct = !function.getOps<ntt::MulOp>().empty();
    unsigned block = hasProduct ? ring.blockSize() : 1;
    bool hasBits = llvm::any_of(function.getArgumentTypes(), [](Type type) {
      auto buffer = dyn_cast<zq::BufferType>(type);
      return buffer && buffer.getFormat() == zq::Format::Bits;
    });
    for (Plan plan : arithmetics(hasProduct || !function.getOps<ntt::ScaleOp>().empty())) {
      size_t before = trials.size();
      for (bool tiled : {false, true}) {
        plan.tiled = tiled;
        bool isWanted =
            !tiled || (hasBits && (broad || goal.optimizeSize || trials.size() == before));
        if (isWanted && block <= 4)
          attempt(plan);
      }
      plan.rolled = true;
      if (block > 1 && (broad || goal.optimizeSize || trials.size() == before))
        attempt(plan);
    }
    if (goal.optimizeSize)
      return;
    for (Plan plan : contenders(std::vector(trials), false)) {
      plan.unroll = 2 * block;
      for (; !plan.rolled && plan.unroll <= (goal.spendsFlash ? 16U : 8U); plan.unroll *= 2) {
        std::optional<Trial> trial = attempt(plan);
        if (!trial || trial->flash > (goal.spendsFlash ? 1024 : 256))
          break;
      }
    }
  }

  SmallVector<LayerGroup> variantsOf(unsigned first, unsigned layers, const Plan &plan) {
    unsigned blocks = 1U << first;
    unsigned columns = ring.getN() >> (first + layers);
    unsigned values = plan.width << layers;
    unsigned twiddles = ((1U << layers) - 1) * bytesOf(ring.getQ());
    if (values + plan.width + bytesOf(ring.getQ()) > kDataRegisters)
      return {};
    bool canHoist = blocks > 1 && columns > 1 && values + twiddles < kDataRegisters;
    SmallVector<LayerGroup> variants{
        {first, layers, canHoist ? Twiddles::Hoisted : Twiddles::Streamed}};
    if (canHoist && goal.stack)
      variants.push_back({first, layers});
    if (!goal.optimizeSize && columns > 1) {
      unsigned butterflies = blocks * layers << (layers - 1);
      if (blocks > 1 &&
          (goal.spendsFlash ? blocks <= 16 : blocks <= 8 && butterflies <= kInlinedButterflies))
        variants.push_back({first, layers, Twiddles::Inlined});
      unsigned unroll = std::min(columns, columns == 4 || layers == 1 ? 4U : 2U);
      if (canHoist || blocks == 1)
        variants.push_back({first, layers, variants[0].twiddles, unroll});
    }
    llvm::erase_if(variants,
                   [&](const LayerGroup &group) { return !ntt::isPossible(kernel, group); });
    return variants;
  }

  /// Passes hardly affect each other, so each is counted alone and the counts are added up.
  std::vector<Trial> estimateGroupings(Plan plan) {
    unsigned layers = ring.getLayers();
    std::vector<std::vector<Trial>> upTo(layers + 1);
    plan.groups.clear();
    upTo[0].push_back({plan, 0, kPrologueBytes});
    for (unsigned first = 0; first < layers; ++first) {
      upTo[first] = promising(upTo[first]);
      for (unsigned count = 1; count <= 3 && first + count <= layers; ++count) {
        for (LayerGroup group : variantsOf(first, count, plan)) {
          plan.groups = {group};
          std::optional<Trial> pass = compile(plan, true);
          // Twiddles that do not fit the registers can still be read as they are needed.
          if (!pass && group.twiddles == Twiddles::Hoisted && group.unroll == 1) {
            plan.groups[0].twiddles = Twiddles::Streamed;
            pass = compile(plan, true);
          }
          if (!pass || pass->stack > std::max(goal.stack.value_or(~0U), count == 1 ? ~0U : 0))
            continue;
          for (Trial longer : upTo[first]) {
            auto &groups = longer.plan.groups;
            groups.insert(kernel.isInverse() ? groups.begin() : groups.end(), plan.groups[0]);
            longer.cycles += pass->cycles;
            longer.flash += pass->flash - kPrologueBytes;
            longer.sharedFlash = pass->sharedFlash;
            upTo[first + count].push_back(longer);
          }
        }
      }
    }
    return promising(upTo[layers]);
  }

  [[nodiscard]] auto byRank() const {
    return [this](const Trial &trial) { return rank(trial, goal, ring.getQ()); };
  }

  void exploreGroupings(const Plan &arithmetic) {
    constexpr size_t kFinalists = 4;
    constexpr size_t kSpread = 8;
    std::vector<Trial> estimates = estimateGroupings(arithmetic);
    std::vector<Trial> front = paretoFront(estimates);
    if (broad && !front.empty())
      for (size_t step = 0; step <= kSpread; ++step)
        attempt(front[(front.size() - 1) * step * step / (kSpread * kSpread)].plan);
    std::ranges::stable_sort(estimates, {}, byRank());
    std::set<Shape> shapes;
    for (const Trial &estimate : estimates)
      if (shapes.size() < kFinalists && shapes.insert(shapeOf(estimate)).second &&
          100 * byRank()(estimate).first <= 104 * byRank()(estimates.front()).first)
        attempt(estimate.plan);
  }

  /// Whether another arithmetic, with the passes that are best so far, is too far behind to catch
  /// up.
  bool lagsBehind(Plan plan) {
    if (trials.empty() || goal.optimizeSize)
      return false;
    Trial leader = *std::ranges::min_element(trials, {}, byRank());
    // Another width leaves room for other passes, so these say little about it.
    if (llvm::none_of(trials, [&](const Trial &trial) { return trial.plan.width == plan.width; }))
      return false;
    plan.groups = leader.plan.groups;
    std::optional<Trial> trial = attempt(plan);
    return trial && 100 * trial->cycles > 104 * leader.cycles;
  }

  [[nodiscard]] Plan layerByLayer(Plan plan) const {
    plan.groups.clear();
    for (unsigned layer = 0; layer < ring.getLayers(); ++layer)
      plan.groups.push_back({kernel.isInverse() ? ring.getLayers() - 1 - layer : layer});
    return plan;
  }

  void exploreTransform() {
    SmallVector<Plan> plans = arithmetics(true);
    // A sum that memory cannot hold is reduced in every pass, so its further byte never pays.
    unsigned wordBytes = bytesOf(ring.getQ()) <= 2 ? 2 : 4;
    llvm::erase_if(plans, [&](const Plan &plan) { return plan.width > wordBytes; });
    SmallVector<Plan> explored;
    if (!goal.optimizeSize) {
      std::vector<Trial> probes;
      for (Plan plan : plans) {
        plan.groups = {{std::min(2U, ring.getLayers() - 1), 1, Twiddles::Streamed}};
        if (std::optional<Trial> probe = compile(plan, true))
          probes.push_back(*probe);
      }
      std::ranges::stable_sort(probes, {}, &Trial::cycles);
      for (const Plan &plan : contenders(probes, false, 20))
        if (!lagsBehind(plan))
          exploreGroupings(explored.emplace_back(layerByLayer(plan)));
    }
    if (broad || goal.optimizeSize || trials.empty()) {
      std::vector<Trial> plain;
      for (const Plan &plan : plans)
        if (std::optional<Trial> trial = attempt(layerByLayer(plan)))
          plain.push_back(*trial);
      for (const Plan &plan : contenders(plain, true))
        if (!llvm::is_contained(explored, plan))
          exploreGroupings(plan);
    }
  }

  ntt::Kernel kernel;
  ntt::RingAttr ring;
  Session &session;
  const Goal &goal;
  bool broad;
  std::vector<Trial> trials;
};

} // namespace

std::vector<Trial> explorePlans(ntt::Kernel kernel, Session &session, const Goal &goal,
                                bool broad) {
  return Explorer(kernel, session, goal, broad).run();
}

} // namespace nttc
