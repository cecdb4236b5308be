// Polynomials over the integers, in numbered variables.
#pragma once

#include "compiler/proof/algebra/Integer.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace nttc::proof {

class Polynomial {
public:
  /// Variables in ascending order, each as often as its degree.
  using Monomial = llvm::SmallVector<unsigned, 2>;
  struct Term {
    Monomial monomial;
    Integer coefficient;

    bool operator==(const Term &) const = default;
  };

  Polynomial() = default;
  explicit Polynomial(const Integer &constant);
  static Polynomial variable(unsigned number);

  /// Ordered by monomial, and none is zero, so equal polynomials have equal terms.
  [[nodiscard]] llvm::ArrayRef<Term> terms() const { return sorted; }
  [[nodiscard]] bool isZero() const { return sorted.empty(); }
  [[nodiscard]] Integer constant() const;

  /// Adds `factor` times `other`.
  Polynomial &add(const Polynomial &other, const Integer &factor = 1);
  Polynomial operator+(const Polynomial &other) const { return Polynomial(*this).add(other); }
  Polynomial operator-(const Polynomial &other) const { return Polynomial(*this).add(other, -1); }
  Polynomial operator*(const Polynomial &other) const;
  Polynomial operator*(const Integer &factor) const;
  /// These work on each coefficient, so that p = m * (p / m) + p % m.
  Polynomial operator/(const Integer &divisor) const;
  Polynomial operator%(const Integer &modulus) const;
  bool operator==(const Polynomial &) const = default;
  bool operator<(const Polynomial &other) const;

  [[nodiscard]] Polynomial substitute(llvm::function_ref<Polynomial(unsigned)> valueOf) const;
  [[nodiscard]] Range bounds(llvm::ArrayRef<Range> variables) const;

private:
  [[nodiscard]] Polynomial withEach(llvm::function_ref<Integer(const Integer &)> change) const;

  std::vector<Term> sorted;
};

} // namespace nttc::proof
