// Which plans of one kernel are worth compiling.
#pragma once

#include "compiler/tuner/Trial.h"

namespace nttc::tuner {

/// What a search looks for. No budget's size is part of it, so every budget has the same plans to
/// choose from, and a larger one can only choose better.
struct Aim {
  /// "auto", or the one strategy to use.
  std::string reduction = "auto";
  bool optimizeSize = false;
  /// Code grows only if this many bytes save a cycle.
  int64_t bytesPerCycle = 16;
  /// Also the whole range from small to fast.
  bool spansFlash = false;
  /// Also plans that spend much flash for little gain.
  bool spendsFlash = false;
  /// A transform of a function's own, which it calls twice or more, and which may grow as much.
  bool runsTwice = false;
  /// Such a transform that no function runs twice.
  bool runsOnce = false;
  /// Also the fastest plan for each depth of the stack.
  bool spansStack = false;
  /// For a kernel that is over its stack budget: also the strategies that look too slow to search.
  bool triesEveryStrategy = false;
};

/// Orders trials by how well they serve the aim, budgets aside.
std::pair<int64_t, int64_t> rank(const Trial &trial, const Aim &aim, int64_t q);
const Trial &bestFor(llvm::ArrayRef<Trial> trials, const Aim &aim, int64_t q);

/// The plans that are worth choosing from, with the figures of quick trials.
std::vector<Trial> searchPlans(Bench &bench, const Aim &aim);

/// The plans for a budget to choose from. They hold those that any strategy would take for itself,
/// for speed or for size, and each has the figures that its code will have.
std::vector<Trial> searchForBudgets(Bench &bench, const Aim &aim);

/// Whether the strategy matters to it.
bool multiplies(ntt::Kernel kernel);

/// One layer a sweep, which takes the fewest registers.
ntt::Plan layerByLayer(ntt::Kernel kernel, ntt::Plan plan);

/// The same with a loop over each run of layers that can have one, which takes the least flash.
ntt::Plan inLoops(ntt::Kernel kernel, ntt::Plan plan);

} // namespace nttc::tuner
