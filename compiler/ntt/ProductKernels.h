// What the kernel of a product without a transform can compute beside the product.
#pragma once

#include "dialects/ntt/Ntt.h"

namespace nttc::ntt {

/// The centred value of a constant whose values are all the same.
std::optional<Int> numberInEach(mlir::Value poly);

/// A polynomial, or its negative, plus one number in every coefficient: `each(4) - s`.
struct Factor {
  mlir::Value stored;
  bool isNegated = false;
  Int offset = 0;

  /// Looks through sums and differences with such constants, where that leaves a read.
  static Factor of(mlir::Value poly);
  /// The integers that a kernel finds. What is no read is first computed into [0, q).
  [[nodiscard]] Interval range() const;
};

/// Whether a kernel can apply it to each coefficient of a product as it stores that.
bool canFollowProduct(mlir::Operation *op);

/// Whether its kernel takes the rows in order, and so can read and write strings of bits.
bool takesBits(ConvolveOp product);

/// Whether `write` takes one product of factors that are read, and then only such ops.
bool isProductKernel(WriteOp write);

} // namespace nttc::ntt
