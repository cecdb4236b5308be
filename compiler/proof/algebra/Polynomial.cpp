#include "compiler/proof/algebra/Polynomial.h"

#include <algorithm>

namespace nttc::proof {

Polynomial::Polynomial(const Integer &constant) {
  if (constant != 0)
    sorted.push_back({{}, constant});
}

Polynomial Polynomial::variable(unsigned number) {
  Polynomial single;
  single.sorted.push_back({{number}, 1});
  return single;
}

Integer Polynomial::constant() const {
  return !sorted.empty() && sorted.front().monomial.empty() ? sorted.front().coefficient : 0;
}

Polynomial &Polynomial::add(const Polynomial &other, const Integer &factor) {
  if (other.isZero() || factor == 0)
    return *this;
  std::vector<Term> merged;
  merged.reserve(sorted.size() + other.sorted.size());
  auto own = sorted.begin();
  for (const Term &term : other.sorted) {
    while (own != sorted.end() && own->monomial < term.monomial)
      merged.push_back(std::move(*own++));
    Integer sum = term.coefficient * factor;
    if (own != sorted.end() && own->monomial == term.monomial)
      sum = sum + own++->coefficient;
    if (sum != 0)
      merged.push_back({term.monomial, sum});
  }
  std::move(own, sorted.end(), std::back_inserter(merged));
  sorted = std::move(merged);
  return *this;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial product;
  for (const Term &right : other.sorted) {
    Polynomial shifted = *this;
    for (Term &term : shifted.sorted) {
      term.monomial.append(right.monomial);
      std::ranges::sort(term.monomial);
    }
    std::ranges::sort(shifted.sorted,
                      [](const Term &a, const Term &b) { return a.monomial < b.monomial; });
    product.add(shifted, right.coefficient);
  }
  return product;
}

Polynomial Polynomial::withEach(llvm::function_ref<Integer(const Integer &)> change) const {
  Polynomial changed;
  for (const Term &term : sorted)
    if (Integer coefficient = change(term.coefficient); coefficient != 0)
      changed.sorted.push_back({term.monomial, coefficient});
  return changed;
}

Polynomial Polynomial::operator*(const Integer &factor) const {
  return withEach([&](const Integer &each) { return each * factor; });
}

Polynomial Polynomial::operator/(const Integer &divisor) const {
  return withEach([&](const Integer &each) { return each / divisor; });
}

Polynomial Polynomial::operator%(const Integer &modulus) const {
  return withEach([&](const Integer &each) { return each % modulus; });
}

bool Polynomial::operator<(const Polynomial &other) const {
  return std::ranges::lexicographical_compare(sorted, other.sorted, [](auto &a, auto &b) {
    return a.monomial == b.monomial ? a.coefficient < b.coefficient : a.monomial < b.monomial;
  });
}

Polynomial Polynomial::substitute(llvm::function_ref<Polynomial(unsigned)> valueOf) const {
  Polynomial sum;
  for (const Term &term : sorted) {
    Polynomial product(1);
    for (unsigned number : term.monomial)
      product = valueOf(number) * product;
    sum.add(product, term.coefficient);
  }
  return sum;
}

Range Polynomial::bounds(llvm::ArrayRef<Range> variables) const {
  Range sum;
  for (const Term &term : sorted) {
    Range product = Range::of(term.coefficient);
    for (unsigned number : term.monomial)
      product = product * variables[number];
    sum = sum + product;
  }
  return sum;
}

} // namespace nttc::proof
