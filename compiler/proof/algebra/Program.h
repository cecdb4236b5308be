// Straight-line arithmetic on integers: the body of a routine, apart from its IR.
#pragma once

#include "compiler/proof/algebra/Integer.h"

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace nttc::proof {

/// Values are numbered with the inputs first, and then one for each step.
struct Program {
  struct Step {
    enum class Kind : uint8_t { Constant, Add, Sub, Mul, Quotient, And, Lift, Lookup };
    Kind kind = Kind::Constant;
    unsigned lhs = 0;
    unsigned rhs = 0;
    /// The constant, the divisor, the mask or what a lift adds.
    Integer number;
    llvm::ArrayRef<int64_t> table;
    /// The bounds that the compiler has recorded.
    Range claimed;

    /// Its bounds, from those of its operands alone.
    [[nodiscard]] Range bounds(const Range &left, const Range &right) const;
  };

  unsigned inputs = 0;
  std::vector<Step> steps;
  unsigned result = 0;
};

} // namespace nttc::proof
