#include "compiler/proof/kernels/Measures.h"

#include <algorithm>

namespace nttc::proof {

const Measure *Measures::apply(Exact function, const Residue &value, const Measure *lhs,
                               const Measure *rhs, const Integer &most) {
  auto term = [&](const Residue &of) {
    return &all.emplace_back(function, of, nullptr, nullptr, most);
  };
  switch (function) {
  case Exact::Flag:
  case Exact::Magnitude:
    return term(value);
  case Exact::Square:
    return lhs && lhs->kind == Exact::Magnitude ? term(lhs->value) : nullptr;
  case Exact::Sum:
  case Exact::Larger:
    return lhs && rhs ? &all.emplace_back(function, Residue(), lhs, rhs,
                                          std::min(most, lhs->most + rhs->most))
                      : nullptr;
  case Exact::Saturated:
    return apply(Exact::Sum, value, lhs, zero(), most);
  case Exact::Unit:
    break;
  }
  return nullptr;
}

std::optional<std::vector<Residue>> Measures::termsOf(const Measure *measure, Exact term,
                                                      Exact join, size_t most) const {
  std::vector<Residue> terms;
  // A measure that is used twice could make this walk exponential.
  size_t steps = 2 * (all.size() + most);
  for (std::vector open{measure}; !open.empty();) {
    const Measure *next = open.back();
    open.pop_back();
    if (next == zero())
      continue;
    if (!next || (next->kind != term && next->kind != join) || steps-- == 0)
      return std::nullopt;
    if (next->kind == term)
      terms.push_back(next->value);
    else
      open.insert(open.end(), {next->lhs, next->rhs});
  }
  return terms;
}

} // namespace nttc::proof
