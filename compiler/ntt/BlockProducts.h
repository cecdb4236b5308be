// The products of transforms within a pointwise kernel, one coefficient at a time.
#pragma once

#include "compiler/ntt/LoopNest.h"

namespace nttc::ntt {

class BlockProducts {
public:
  /// The value of a polynomial at an index. With `afresh`, it is read again if it is in memory.
  using Source = std::function<mlir::Value(mlir::Value poly, unsigned at, bool afresh)>;

  BlockProducts(Kernel kernel, const Plan &plan, LoopNest &nest, Source source);

  /// Forgets what the last loop body held.
  void startBody();

  /// For a rolled plan: copies one value of each factor to the stack.
  void copyFactors(MulOp product, unsigned at);
  /// Lets the next product have that room.
  void releaseCopies(MulOp product);

  mlir::Value productAt(MulOp product, unsigned at);
  /// For a plan with `sums`: a product, or a tree of additions that holds some.
  mlir::Value sumAt(mlir::Value sum, unsigned at);

  /// The coefficients in a block, or 1 if blocks do not matter.
  [[nodiscard]] unsigned blockSize() const { return block; }

private:
  /// One coefficient of a sum of products: the terms that stay in the block, and those that wrap.
  struct Halves {
    mlir::Value low;
    mlir::Value high;
  };

  mlir::Value blockTwiddle(unsigned at);
  mlir::Value times(mlir::Value value, mlir::Value twiddle);
  void accumulate(mlir::Value &sum, mlir::Value term);
  void accumulate(mlir::Value &sum, mlir::Value lhs, mlir::Value rhs);
  mlir::Value readyWrapped(MulOp product, unsigned at, bool afresh);
  mlir::Value wrap(MulOp product, unsigned at);
  mlir::Value rolledAt(MulOp product, unsigned at);
  void addProduct(MulOp product, unsigned at, Halves &sum);

  const Plan &plan;
  LoopNest &nest;
  Source source;
  int64_t q;
  unsigned block;
  std::optional<Transform> transform;
  llvm::DenseMap<mlir::Value, std::pair<View, View>> copies;
  llvm::SmallVector<std::pair<View, View>, 1> spareCopies;
  /// A product's right factor times x^b, by index. Under no product, each block's twiddle.
  llvm::DenseMap<std::pair<mlir::Value, unsigned>, mlir::Value> wrapped;
  llvm::DenseMap<std::pair<mlir::Value, unsigned>, Halves> halves;
};

} // namespace nttc::ntt
