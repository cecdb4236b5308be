// Products over the integers, through transforms modulo other primes.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace nttc::lift {

/// Gives each product its fastest method. One without a transform is left as an `ntt.convolve`.
/// With `keepsTransforms` only sparse products are, and a ring with a transform uses no other. If
/// the primes that the module lists are too few, it fails and leaves a remedy on the module.
mlir::LogicalResult liftProducts(mlir::ModuleOp module, bool keepsTransforms);

/// The makers of sparse factors whose products would all be faster without the terms.
llvm::SmallVector<llvm::StringRef> denseMakers(mlir::ModuleOp module);

} // namespace nttc::lift
