// From modular ops to exact ones with proven bounds.
#pragma once

#include "compiler/strategies/Recipes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace nttc::zq {

/// What the passes on one function work with, as its attributes name them.
struct Toolkit {
  Recipes &recipes;
  Multiplier &multiplier;
  /// The largest value that lazy sums should reach.
  Int capacity;

  static mlir::FailureOr<Toolkit> of(mlir::func::FuncOp function, Recipes &recipes);
};

/// Drops multiplications by 1, and negates a constant twiddle where that is free and narrows the
/// product's range.
void orientTwiddles(mlir::func::FuncOp function, Toolkit toolkit);

/// Decides where values are reduced and where a multiple of q is added. `effort` is how many
/// placements are tried for each value; with 0, a value is reduced only where it must be.
mlir::LogicalResult placeReductions(mlir::func::FuncOp function, Toolkit toolkit, unsigned effort);

/// Replaces multiplications by twiddles, and reductions, with routines.
mlir::LogicalResult expand(mlir::func::FuncOp function, Toolkit toolkit);

/// Gives each `zq.copy` a subroutine, shared by all copies between the same formats.
void outlineCopies(mlir::func::FuncOp function);

/// Proves the function free of overflow, and writes the bounds on its ops.
mlir::LogicalResult proveRanges(mlir::func::FuncOp function);

} // namespace nttc::zq
