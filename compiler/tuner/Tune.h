// Choosing plans by compiling them.
#pragma once

#include "compiler/tuner/Search.h"

namespace nttc::tuner {

/// On a function that a runtime calls: how often, if not once.
constexpr llvm::StringLiteral kRunsAttr = "nttc.runs";

/// The trials so far, by a kernel's text. Kernels that are alike share them, across modules too.
using Benches = std::map<std::string, std::unique_ptr<Bench>>;

/// By the goal of its module, or else by its own arithmetic.
Aim aimOf(ntt::Kernel kernel);

Bench &benchFor(ntt::Kernel kernel, Benches &benches);

struct Options {
  /// "auto" or a strategy, in place of what the module's goal or a kernel names.
  std::string reduction;
  /// Leaves alone the kernels that have a plan.
  bool keepsPlans = false;
  /// Compiles each chosen plan with the long searches too. They mostly find cheaper reductions, but
  /// those may not fit the registers.
  bool isCareful = false;
};

/// Gives each kernel its plan, by the module's goal. Where its budgets cannot be met, it comes as
/// near as it can.
mlir::LogicalResult tune(mlir::ModuleOp module, const Options &options, Benches &benches);

/// Gives the products between a function's own transforms their layers, factors and bounds.
mlir::LogicalResult shapeProducts(mlir::ModuleOp module, Benches &benches);

} // namespace nttc::tuner
