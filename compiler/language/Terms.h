// The algebra of a function's body, which folds integers away and keeps domains apart.
#pragma once

#include "compiler/language/Scope.h"

#include <variant>

namespace nttc {

/// A polynomial, or a residue that stands for the constant polynomial in either domain.
using Term = std::variant<int64_t, Expression>;

Expression makeExpression(Expression::Kind kind, Domain domain, std::vector<Expression> operands,
                          const Place &place, int64_t parameter = 0);

/// `term` as an expression. `domain` is the one that an integer takes.
Expression toExpression(const Scope &scope, Term term, Domain domain, const Place &place);

/// `kind` is Add, Sub or Mul.
llvm::Expected<Term> combine(const Scope &scope, Expression::Kind kind, Term left, Term right,
                             const Place &place);

/// ntt() or intt(), whichever leads to `target`.
llvm::Expected<Term> transform(const Scope &scope, Term term, Domain target, const Place &place);

} // namespace nttc
