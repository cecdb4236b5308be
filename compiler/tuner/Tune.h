// Choosing a plan for each kernel of a module, by compiling them.
#pragma once

#include "compiler/tuner/Caller.h"
#include "compiler/tuner/Search.h"
#include "compiler/tuner/Selection.h"

namespace nttc::tuner {

/// What surrounds the kernels, and counts towards the same limits.
struct Runtime {
  Cost cost;
  /// By symbol: how often it calls a function, if not once, and the most stack in use at a call.
  std::map<std::string, int64_t> runs;
  std::map<std::string, int64_t> stackAbove;
};

/// A trial for each kernel, and what all functions then cost with their runtime.
struct Tuning {
  Cost cost;
  std::vector<const Trial *> trials;
};

struct Options {
  /// "auto" or a strategy, in place of what the module's goal or a kernel names.
  std::string reduction;
  /// Leaves alone the kernels that have a plan.
  bool keepsPlans = false;
};

/// A failure is a fault of nttc, unless it leaves `kOutOfRegistersAttr` on a kernel.
class Tuner {
public:
  Tuner(mlir::ModuleOp module, Benches &benches, const Options &options = {});

  /// Gives each kernel its favourite by quick trials alone. That saves compiling it once more, but
  /// leaves open what the final code costs, and whether it fits the registers.
  mlir::LogicalResult applyQuickly();
  /// The cost of those quick trials.
  mlir::FailureOr<Cost> quickCost(const Runtime &runtime);

  /// What the functions cost without their kernels, and so with any plans at least.
  mlir::FailureOr<Cost> overhead(const Runtime &runtime);
  /// What `within` does not get below.
  mlir::FailureOr<int64_t> leastCycles(const Runtime &runtime, const Limits &limits);
  mlir::FailureOr<int64_t> leastFlash(const Runtime &runtime);

  /// Each kernel at its best for the module's goal, without limits.
  mlir::FailureOr<Tuning> favourite(const Runtime &runtime);
  /// What `choose` takes of all combinations of plans. It searches longer. Those that are faster
  /// than `leastCycles` or the library's favourite come last.
  mlir::FailureOr<Tuning> within(const Runtime &runtime, Limits limits,
                                 int64_t favouriteCycles = 0);
  /// After `within`: searches every strategy for the deepest kernels, since a slow one may spare
  /// the last bytes of stack. Earlier tunings become invalid.
  mlir::LogicalResult searchShallower(const Runtime &runtime, int64_t stack);
  void apply(const Tuning &tuning);

private:
  struct Entry {
    ntt::Kernel kernel;
    Bench *bench;
    Aim aim;
  };
  /// How often each kernel runs, the most stack above it, and the least cost of all that is no
  /// kernel.
  struct Load {
    std::vector<int64_t> runs;
    std::vector<int64_t> above;
    Cost rest;
  };
  /// For each kernel.
  using Plans = std::vector<std::vector<Trial>>;

  mlir::LogicalResult search(std::vector<Trial> (*find)(Bench &, const Aim &), Plans &plans);
  [[nodiscard]] size_t entryOf(mlir::func::FuncOp kernel) const;
  mlir::FailureOr<Load> loadOf(const Runtime &runtime);
  static std::vector<int64_t> stacksWithin(const Plans &plans, const Load &load, int64_t limit);
  std::vector<Tuning> hopes(const Plans &plans, const Load &load, Cost most);
  mlir::LogicalResult countCallers(Tuning &hope, const Runtime &runtime);
  mlir::FailureOr<Tuning> pick(const Plans &plans, const Runtime &runtime, const Limits &limits,
                               int64_t favouriteCycles = 0);

  mlir::ModuleOp module;
  std::vector<Entry> entries;
  std::optional<std::vector<Caller>> callers;
  Plans quick;
  Plans favourites;
  Plans smallest;
  Plans ranges;
  std::map<std::tuple<std::vector<Choices>, int64_t, int64_t>, std::vector<Selection>>
      knownSelections;
};

/// Whether smaller plans could bring `cost` nearer to the limits. The default limit on RAM is not
/// among those: it is for temporaries, and not worth the few bytes by which plans differ.
bool needsOtherPlans(const Cost &cost, const Limits &limits);

/// Gives the products between a function's own transforms their layers, factors and bounds.
mlir::LogicalResult shapeProducts(mlir::ModuleOp module, Benches &benches);

} // namespace nttc::tuner
