// Products of coefficients without a transform: sparse, Toeplitz and schoolbook.
#pragma once

#include "compiler/ntt/Plan.h"

namespace nttc::ntt {

/// The coefficients of a factor, or null if it is known only as a transform.
mlir::Value coefficientsOf(mlir::Value factor);

/// Makes each product with a sparse argument an `ntt.convolve` that has it on the left, if it
/// `staysSparse` for so many terms and that other factor. Any other use takes its product with 1.
mlir::LogicalResult
isolateSparseProducts(mlir::func::FuncOp function,
                      llvm::function_ref<bool(unsigned terms, mlir::Value other)> staysSparse);

/// The sizes of a sparse product, in bytes.
struct SparseShape {
  /// Of the running sum of one coefficient.
  unsigned sumBytes = 0;
  /// Of the diagonals, with both signs.
  unsigned stackBytes = 0;
};

SparseShape sparseShape(ConvolveOp product);

/// The sizes, in bytes, that decide how a Toeplitz product is best planned.
struct ToeplitzShape {
  /// Of the square matrix, before it is padded.
  unsigned rows = 0;
  /// How many of them the product takes.
  unsigned matrices = 0;
  unsigned matrixBytes = 0;
  unsigned vectorBytes = 0;
  unsigned sumBytes = 0;
  /// Whether its kernel sums the rows itself, and calls no subroutine.
  bool isInlined = false;
};

/// The numbers of halvings that leave a schoolbook product of a useful size, fewest first.
llvm::SmallVector<unsigned> halvingsFor(RingAttr ring);

/// The integers of the narrower factor, which is the matrix.
Interval matrixRange(ConvolveOp product);

/// For a narrower factor with values in `range`.
ToeplitzShape toeplitzShape(RingAttr ring, Interval range, unsigned halvings);

} // namespace nttc::ntt
