// How a prepared factor s of a ring with a transform lies in memory.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace nttc::ntt {

/// On an argument that holds prepared factors: `array<i64: multiplier, buffers>`.
constexpr llvm::StringLiteral kStoredAttr = "ntt.stored";

/// The first buffer holds the transform of `multiplier` s. A second holds that times x^b, for
/// blocks of b.
struct StoredFactor {
  int64_t multiplier = 1;
  int64_t buffers = 1;

  bool operator==(const StoredFactor &) const = default;

  static StoredFactor of(mlir::func::FuncOp function, unsigned number) {
    auto stated = function.getArgAttrOfType<mlir::DenseI64ArrayAttr>(number, kStoredAttr);
    if (!stated || stated.size() != 2 || stated[0] < 1 || stated[1] < 1 || stated[1] > 2)
      return {};
    return {stated[0], stated[1]};
  }
};

} // namespace nttc::ntt
