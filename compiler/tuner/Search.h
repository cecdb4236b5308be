// Which plans of one kernel are worth compiling.
#pragma once

#include "compiler/tuner/Trial.h"

namespace nttc::tuner {

enum class Breadth : uint8_t {
  Fastest,
  Smallest,
  /// The whole range from small to fast, and the fastest plan for each depth of the stack.
  Range,
};

/// What a search looks for. No limit is part of it, so all limits have the same plans to choose
/// from, and a larger one can only choose better.
struct Aim {
  /// "auto", or the one strategy to use.
  std::string reduction = "auto";
  Breadth breadth = Breadth::Fastest;
  /// A transform of a function's own, which it calls twice or more, and which may grow as much.
  bool runsTwice = false;
};

/// Whether the strategy matters to it.
bool multiplies(ntt::Kernel kernel);

/// By the goal of its module, or else by its own arithmetic.
Aim aimOf(ntt::Kernel kernel);

const Trial &bestFor(llvm::ArrayRef<Trial> trials, const Aim &aim);

/// The plans that are worth choosing from, with the figures of quick trials.
std::vector<Trial> searchPlans(Bench &bench, const Aim &aim);

/// One layer a sweep, which takes the fewest registers.
ntt::Plan layerByLayer(ntt::Kernel kernel, ntt::Plan plan);

/// The same with a loop over each run of layers that can have one, which takes the least flash.
ntt::Plan inLoops(ntt::Kernel kernel, ntt::Plan plan);

} // namespace nttc::tuner
