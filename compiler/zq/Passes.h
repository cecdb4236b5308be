// From modular ops to exact ones with proven bounds.
#pragma once

#include "compiler/strategies/Recipes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace nttc::zq {

/// What the passes on one function work with, as its arithmetic names it.
struct Toolkit {
  Recipes &recipes;
  Multiplier &multiplier;
  /// The largest value that lazy sums should reach.
  Int capacity;

  Toolkit(ArithmeticAttr arithmetic, Recipes &recipes);
};

/// Drops multiplications by 1, and negates a constant twiddle where that is free and narrows the
/// product's range.
void orientTwiddles(mlir::func::FuncOp function, Toolkit toolkit);

/// Placements tried for each value: in one sweep that is counted alone, in a kernel's trial, and in
/// code that is kept.
constexpr unsigned kSweepEffort = 10;
constexpr unsigned kTrialEffort = 25;
constexpr unsigned kFinalEffort = 100;

/// Decides where values are reduced and where a multiple of q is added. `effort` is how many
/// placements are tried for each value; with 0, a value is reduced only where it must be.
mlir::LogicalResult placeReductions(mlir::func::FuncOp function, Toolkit toolkit, unsigned effort);

/// Replaces multiplications by twiddles, and reductions, with routines.
mlir::LogicalResult expand(mlir::func::FuncOp function, Toolkit toolkit);

/// Gives each `zq.copy` a subroutine, shared by all copies between the same formats.
void outlineCopies(mlir::func::FuncOp function);

/// Proves each function free of overflow, calls included, and writes the bounds on its ops.
mlir::LogicalResult proveRanges(mlir::ModuleOp module);

} // namespace nttc::zq
