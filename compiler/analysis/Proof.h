// The proof that a function of exact zq ops never overflows.
#pragma once

#include "compiler/analysis/Evaluator.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace nttc {

struct FunctionRanges {
  RangeMap values;
  llvm::DenseMap<int64_t, Interval> stages;
  /// The stage that the function leaves in its first argument.
  Interval result;
};

/// The bounds of the stages that the caller supplies.
llvm::DenseMap<int64_t, Interval> entryStages(mlir::func::FuncOp function);

/// Bounds every value. Fails, with a diagnostic, unless every store fits, every index lies in its
/// table, and every routine gets what it was derived for.
mlir::FailureOr<FunctionRanges> analyseRanges(mlir::func::FuncOp function);

/// Runs the loops, to confirm that each load finds the stage whose bound it assumes.
mlir::LogicalResult checkStages(mlir::func::FuncOp function);

} // namespace nttc
