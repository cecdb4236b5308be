// What a sum of products takes without transforms, by Toeplitz and schoolbook products.
#pragma once

#include "compiler/lift/Sums.h"

namespace nttc::lift {

struct DirectCost {
  int64_t cycles = 0;
  int64_t stack = 0;
};

/// An estimate, for the best number of halvings. `rangeOf` gives the integers of a factor.
DirectCost directCostOf(const Sum &sum, llvm::function_ref<Interval(mlir::Value)> rangeOf);

/// The cycles that one term of a sparse factor takes, where the other has values in `range`.
int64_t sparseTermCycles(mlir::Value other, Interval range, unsigned terms);

/// Of all terms, with what each needs before its loads.
int64_t sparseProductCycles(mlir::Value other, Interval range, unsigned terms);

} // namespace nttc::lift
