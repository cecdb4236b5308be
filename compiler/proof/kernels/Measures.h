// Norms are integers and no residues, so they are known by the terms that they are made of.
#pragma once

#include "compiler/proof/algebra/Residues.h"
#include "compiler/proof/kernels/Exact.h"

#include <deque>

namespace nttc::proof {

/// A flag, a magnitude or its square, of one residue; or the sum or the larger of two measures.
/// What a sum measures is equal to its terms' sum, once both are saturated.
struct Measure {
  Exact kind = Exact::Sum;
  Residue value;
  const Measure *lhs = nullptr;
  const Measure *rhs = nullptr;
  /// The integer that holds it is no greater.
  Integer most;
};

class Measures {
public:
  [[nodiscard]] const Measure *zero() const { return &nothing; }

  /// What `function` makes of a value and a measure, or of two measures. Null if that is no
  /// measure. `most` bounds the result.
  const Measure *apply(Exact function, const Residue &value, const Measure *lhs, const Measure *rhs,
                       const Integer &most);

  /// The residues whose `term`s it joins by `join`. Nothing if it is made otherwise, or of
  /// more than `most`.
  std::optional<std::vector<Residue>> termsOf(const Measure *measure, Exact term, Exact join,
                                              size_t most) const;

private:
  Measure nothing;
  std::deque<Measure> all;
};

} // namespace nttc::proof
