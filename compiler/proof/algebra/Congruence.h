// What a routine computes modulo q, worked out from its steps.
#pragma once

#include "compiler/proof/algebra/Polynomial.h"
#include "compiler/proof/algebra/Program.h"

#include <map>
#include <optional>

namespace nttc::proof {

/// An input is either one number, or any in its range.
struct Operand {
  Range range;
  bool isKnown = false;

  auto operator<=>(const Operand &) const = default;
};

class Congruences {
public:
  explicit Congruences(int64_t q) : q(q) {}

  /// A polynomial that is congruent to the program's result, given that its claimed bounds hold.
  /// Variable i is input i. Any further one is a quotient, a sign or an entry that did not cancel.
  Polynomial residueOf(const Program &program, llvm::ArrayRef<Operand> inputs);

  /// If entry i, up to `last`, is congruent to entry 0 plus the sum of weights[j] * (i >> j): those
  /// weights. Every entry is checked.
  const std::optional<std::vector<Integer>> &weightsOf(llvm::ArrayRef<int64_t> table, int64_t last);

  const int64_t q;

private:
  std::map<std::pair<const int64_t *, int64_t>, std::optional<std::vector<Integer>>> tables;
};

} // namespace nttc::proof
