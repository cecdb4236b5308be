// The functions on integers that norms and inverses are made of. A routine's title says which one
// it should be, and it is then proven equal to that.
#pragma once

#include "compiler/proof/algebra/Estimator.h"

#include "llvm/ADT/StringRef.h"

namespace nttc::proof {

enum class Exact : uint8_t {
  /// 0 for a multiple of q, and otherwise 1.
  Flag,
  /// One more for a multiple of q.
  Unit,
  /// Of the representative in (-q/2, q/2].
  Magnitude,
  Square,
  Sum,
  Larger,
  /// The lesser of its operand and kLargestNorm.
  Saturated
};

constexpr int64_t kLargestNorm = 0xffffffff;

std::optional<Exact> exactNamed(llvm::StringRef title);

inline unsigned operandsOf(Exact function) {
  return function == Exact::Sum || function == Exact::Larger ? 2 : 1;
}

/// The function on the estimator's inputs.
Quantity define(Exact function, const Integer &q, Estimator &on);

} // namespace nttc::proof
