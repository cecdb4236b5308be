// Which bytes of each value are worth computing.
#pragma once

#include "compiler/analysis/Proof.h"

namespace nttc::isel {

using Demand = llvm::DenseMap<mlir::Value, unsigned>;

/// A product with 0 or 1 that a mask computes.
struct Masking {
  mlir::Value number;
  /// That factor, or else its negative, which is the mask already.
  mlir::Value choice;

  static std::optional<Masking> of(mlir::Operation *op, const RangeMap &ranges);
};

/// How many low bytes of each value its users look at. Sums and products need only as many as their
/// result, so a value may well be negative or too long for the registers that hold it.
Demand demandedBytes(mlir::func::FuncOp function, const RangeMap &ranges);

/// The sums and products that are computed as part of the sum that uses them.
llvm::DenseSet<mlir::Operation *> fusedTerms(mlir::func::FuncOp function, const RangeMap &ranges,
                                             const Demand &demand);

} // namespace nttc::isel
