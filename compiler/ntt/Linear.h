// Sums and multiples of single values. A minus sign waits for a sum that can take it, and what
// needs no reduction on the way is computed exactly.
#pragma once

#include "compiler/ntt/LoopNest.h"

namespace nttc::ntt {

/// `value` or its negative, modulo q.
struct Addend {
  mlir::Value value;
  /// The bounds of `value`, if no reduction can change them.
  std::optional<Interval> range;
  bool isNegated = false;

  [[nodiscard]] Addend negated() const { return {value, range, !isNegated}; }
};

class Linear {
public:
  Linear(LoopNest &nest, int64_t q) : nest(nest), q(q) {}

  Addend constant(Int number) { return {nest.constant(number), Interval::of(number)}; }
  Addend add(Addend a, Addend b);
  Addend scale(Addend a, int64_t factor);
  /// The same without a sign, and fit for modular ops.
  Addend settle(Addend a);

private:
  [[nodiscard]] bool isNarrow(Interval range) const;
  mlir::Value forModularOps(const Addend &a);

  LoopNest &nest;
  int64_t q;
};

using Leaf = llvm::function_ref<Addend(mlir::Value poly)>;

/// What a kernel without products stores for one index, where `leaf` gives the values of its reads
/// and its substitutions.
mlir::Value buildResult(Kernel kernel, const Plan &plan, LoopNest &nest, Leaf leaf);

} // namespace nttc::ntt
