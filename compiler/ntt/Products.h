// What a function may do differently where no caller sees its transforms.
#pragma once

#include "compiler/ntt/Plan.h"

namespace nttc::ntt {

/// How the products of one transform are computed within one function.
struct ProductShape {
  /// The transform to use in its place.
  TransformAttr basis;
  /// A sum of products is divided by 256 so many times, which is cheaper than reducing it. The
  /// inverse transform multiplies that back in with its own scaling.
  unsigned divisions = 0;
  /// The bounds in memory of the factors, and of what the inverse takes. Zero leaves them open.
  int64_t factorMax = 0;
  int64_t productMax = 0;
};

/// The transforms in which the function multiplies, and whose inverse it then takes.
llvm::SmallVector<TransformAttr> productBases(mlir::func::FuncOp function);

/// Whether the function only adds and multiplies between making such transforms and undoing them,
/// so that any other transform of the ring gives the same result.
bool isPrivate(mlir::func::FuncOp function, TransformAttr basis);

void shapeProducts(mlir::func::FuncOp function, TransformAttr basis, const ProductShape &shape);

} // namespace nttc::ntt
