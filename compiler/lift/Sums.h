// The sums of products in a function. Each is recombined once.
#pragma once

#include "dialects/ntt/Ntt.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace nttc::lift {

/// A polynomial of coefficients, or the product of two.
struct Term {
  bool isSubtracted = false;
  mlir::Value lhs;
  mlir::Value rhs;
};

struct Sum {
  mlir::Value root;
  llvm::SmallVector<Term> products;
  llvm::SmallVector<Term> others;
  /// Null if the products are `ntt.convolve`. Otherwise the ring's transform that they go through.
  ntt::TransformAttr transform;

  [[nodiscard]] ntt::RingAttr ring() const {
    return mlir::cast<ntt::PolyType>(root.getType()).getRing();
  }
  /// The factors, each once.
  [[nodiscard]] llvm::SmallVector<mlir::Value> factors() const;
};

/// The last comes first, so that a sum is listed before those that it takes as factors.
std::vector<Sum> findSums(mlir::func::FuncOp function);

} // namespace nttc::lift
