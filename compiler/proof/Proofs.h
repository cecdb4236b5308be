// The proofs that every compilation runs. Each compares the module with the copy that `remember`
// made of it some passes earlier, and then removes that copy. docs/proof.md says how they work.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace nttc::proof {

/// Keeps a copy of every function, in a nested module.
void remember(mlir::ModuleOp module);

/// Each product that goes through other primes is the one that it had: nothing wraps around.
mlir::LogicalResult proveLifting(mlir::ModuleOp module);

/// Each function's calls of kernels compute the expression that it had.
mlir::LogicalResult proveCalls(mlir::ModuleOp module);

/// Each kernel's exact zq ops compute the ntt ops that it had, within their recorded bounds.
mlir::LogicalResult proveKernels(mlir::ModuleOp module);

/// Each function's instructions compute the zq ops that it had, given their recorded bounds. It
/// needs the hints of instruction selection, and removes them.
mlir::LogicalResult proveSelection(mlir::ModuleOp module);

} // namespace nttc::proof
