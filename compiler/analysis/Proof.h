// The proof that a function of exact zq ops never overflows.
#pragma once

#include "compiler/analysis/Evaluator.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"

namespace nttc {

struct FunctionRanges {
  RangeMap values;
  llvm::DenseMap<int64_t, Interval> stages;
};

using ModuleRanges = llvm::MapVector<mlir::func::FuncOp, FunctionRanges>;

/// The bounds of the stages that the caller supplies.
llvm::DenseMap<int64_t, Interval> entryStages(mlir::func::FuncOp function);

/// Bounds every value. Fails, with a diagnostic, unless every store fits, every index lies in its
/// table, and every routine gets what it was derived for.
mlir::FailureOr<FunctionRanges> analyseRanges(mlir::func::FuncOp function);

/// Runs the loops and the calls, to confirm that each load finds what it assumes: the stage that it
/// names, or what another function left within that stage's bound. Returns the bounds of all that
/// the function leaves in its first argument.
mlir::FailureOr<Interval> checkStages(mlir::func::FuncOp function, const ModuleRanges &ranges);

} // namespace nttc
