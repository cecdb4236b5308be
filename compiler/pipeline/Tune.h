// Choosing plans by compiling them.
#pragma once

#include "compiler/ntt/Plan.h"
#include "compiler/pipeline/Steps.h"

namespace nttc {

/// Placements that a trial tries for each value, in a single pass and in a whole kernel.
constexpr unsigned kPassEffort = 10;
constexpr unsigned kKernelEffort = 25;

struct Goal {
  /// "auto", or the one strategy to use.
  std::string reduction = "auto";
  bool optimizeSize = false;
  /// What all kernels together may take.
  std::optional<unsigned> flash;
  /// Whether flash up to that limit is free. Otherwise code grows only where it pays well.
  bool spendsFlash = false;
  /// What one kernel may take.
  std::optional<unsigned> stack;
  /// Code grows only if this many bytes save a cycle.
  int64_t bytesWorthACycle = 16;
  /// Whether kernels keep their trial's reductions. A longer search mostly finds cheaper ones, but
  /// those may not fit the registers.
  bool keepsTrials = false;
};

/// A plan that compiles, with its exact figures.
struct Trial {
  ntt::Plan plan;
  int64_t cycles = 0;
  /// Without the look-up tables, which kernels share.
  int64_t flash = 0;
  int64_t sharedFlash = 0;
  unsigned stack = 0;
};

/// Orders trials by how well they serve the goal, budgets aside.
std::pair<int64_t, int64_t> rank(const Trial &trial, const Goal &goal, int64_t q);

/// The trials that no other beats in both cycles and flash, smallest first.
std::vector<Trial> paretoFront(std::vector<Trial> trials);

/// The plans for one kernel that are worth choosing from. With `broad`, the whole range from small
/// to fast. Plans that do not fit the registers are left out, each with a diagnostic.
std::vector<Trial> explorePlans(ntt::Kernel kernel, Session &session, const Goal &goal, bool broad);

/// Gives each kernel its plan. Where the goal's limits cannot be met, it comes as near as it can.
mlir::LogicalResult tune(mlir::ModuleOp module, Session &session, const Goal &goal);

} // namespace nttc
