// What a transform and a product of blocks take modulo some prime: estimated until it is counted.
#pragma once

#include "compiler/math/Padding.h"
#include "dialects/ntt/Ntt.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace nttc::lift {

/// Enough to name a transform.
struct Modulus {
  Shape shape;
  int64_t prime = 0;
  unsigned block = 1;

  auto operator<=>(const Modulus &) const = default;
};

inline unsigned wordBytesFor(int64_t prime) { return bytesOf(prime) <= 2 ? 2 : 4; }

/// log2 of a value below 2^31, in quarters, rounded up.
unsigned quarterBitsOf(int64_t value);

class Costs {
public:
  explicit Costs(mlir::ModuleOp module) : module(module) {}

  [[nodiscard]] int64_t transform(const Modulus &modulus) const;
  /// Of all blocks.
  [[nodiscard]] int64_t product(const Modulus &modulus) const;

  /// Compiles a sweep and a block's product, so that both are exact. False if they were already.
  bool count(const Modulus &modulus);

private:
  [[nodiscard]] int64_t layerCost(int64_t prime) const;
  [[nodiscard]] int64_t countLayer(int64_t prime) const;
  [[nodiscard]] int64_t countProduct(int64_t prime, unsigned block) const;

  mlir::ModuleOp module;
  /// In sixteenths of a cycle for each coefficient.
  std::map<int64_t, int64_t> layers;
  std::map<std::pair<int64_t, unsigned>, int64_t> products;
};

} // namespace nttc::lift
