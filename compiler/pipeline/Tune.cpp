#include "compiler/pipeline/Tune.h"

#include "mlir/IR/Threading.h"

using namespace mlir;

namespace nttc {
namespace {

/// Without a budget, a kernel stays within this much flash for each byte of q.
constexpr int64_t kFlashPerByteOfQ = 4000;

/// A trial for each of some kernels.
struct Selection {
  std::vector<const Trial *> trials;
  int64_t cycles = 0;
  int64_t flash = 0;

  void add(const Trial &trial) {
    auto sharesTables = [&](const Trial *other) {
      return other->plan.strategy == trial.plan.strategy && other->sharedFlash >= trial.sharedFlash;
    };
    flash += trial.flash + (llvm::any_of(trials, sharesTables) ? 0 : trial.sharedFlash);
    cycles += trial.cycles;
    trials.push_back(&trial);
  }
};

template <typename Point>
std::vector<Point> frontOf(std::vector<Point> points) {
  llvm::stable_sort(points, [](const Point &a, const Point &b) {
    return std::pair(a.flash, a.cycles) < std::pair(b.flash, b.cycles);
  });
  std::vector<Point> front;
  for (Point &point : points)
    if (front.empty() || point.cycles < front.back().cycles)
      front.push_back(std::move(point));
  return front;
}

using Candidates = std::vector<std::vector<Trial>>;

/// The fewest cycles in all within `flash`, or else the least flash.
Selection fastestWithin(const Candidates &candidates, int64_t flash) {
  std::vector<Selection> front(1);
  for (const std::vector<Trial> &trials : candidates) {
    std::vector<Selection> longer;
    for (const Selection &start : front)
      for (const Trial &trial : trials)
        longer.emplace_back(start).add(trial);
    front = frontOf(std::move(longer));
    while (front.size() > 1 && front.back().flash > flash)
      front.pop_back();
  }
  return front.back();
}

void keepWithinStack(std::vector<Trial> &trials, unsigned limit) {
  limit = std::max(limit, std::ranges::min_element(trials, {}, &Trial::stack)->stack);
  llvm::erase_if(trials, [&](const Trial &trial) { return trial.stack > limit; });
}

FailureOr<Candidates> exploreAll(ArrayRef<ntt::Kernel> kernels, Session &session, const Goal &goal,
                                 bool broad) {
  Candidates candidates(kernels.size());
  if (!kernels.empty()) {
    MLIRContext *context = kernels.front().function->getContext();
    // A plan that needs too many registers is no error, only no candidate.
    ScopedDiagnosticHandler quiet(context, [](Diagnostic &) { return success(); });
    parallelFor(context, 0, kernels.size(), [&](size_t index) {
      candidates[index] = explorePlans(kernels[index], session, goal, broad);
    });
  }
  for (auto [known, trials] : llvm::zip(kernels, candidates)) {
    ntt::Kernel kernel = known;
    if (trials.empty())
      return kernel.function.emitError()
             << kernel.function.getName() << " does not fit the registers";
    keepWithinStack(trials, goal.stack.value_or(~0U));
  }
  return candidates;
}

} // namespace

std::pair<int64_t, int64_t> rank(const Trial &trial, const Goal &goal, int64_t q) {
  int64_t flash = trial.flash + trial.sharedFlash;
  if (goal.optimizeSize)
    return {flash, trial.cycles};
  int64_t score = trial.cycles * goal.bytesWorthACycle + flash;
  // Past the limit a byte is dear but not forbidden: long transforms exceed it with tables alone.
  int64_t excess = std::max<int64_t>(0, flash - kFlashPerByteOfQ * std::max(2U, bytesOf(q)));
  return {score + 8 * goal.bytesWorthACycle * excess, flash};
}

std::vector<Trial> paretoFront(std::vector<Trial> trials) { return frontOf(std::move(trials)); }

LogicalResult tune(ModuleOp module, Session &session, const Goal &goal) {
  SmallVector<ntt::Kernel> kernels;
  for (auto function : module.getOps<func::FuncOp>())
    if (std::optional<ntt::Kernel> kernel = ntt::Kernel::match(function))
      kernels.push_back(*kernel);

  bool broad = goal.spendsFlash || goal.stack;
  FailureOr<Candidates> candidates = exploreAll(kernels, session, goal, broad);
  if (failed(candidates))
    return failure();
  Selection selection;
  for (auto [kernel, trials] : llvm::zip(kernels, *candidates))
    selection.add(*std::ranges::min_element(
        trials, {}, [&, q = kernel.ring().getQ()](auto &trial) { return rank(trial, goal, q); }));

  if (goal.flash && (selection.flash > *goal.flash || (goal.spendsFlash && !goal.optimizeSize))) {
    if (!broad)
      candidates = exploreAll(kernels, session, goal, true);
    if (failed(candidates))
      return failure();
    selection = fastestWithin(*candidates, *goal.flash);
  }
  for (auto [kernel, trial] : llvm::zip(kernels, selection.trials)) {
    ntt::setPlan(kernel.function, trial->plan);
    if (goal.keepsTrials)
      kernel.function->setAttr(kEffortAttr, Builder(module).getI64IntegerAttr(kKernelEffort));
  }
  return success();
}

} // namespace nttc
