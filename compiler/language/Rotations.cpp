#include "compiler/language/Rotations.h"

#include "compiler/math/Modular.h"
#include "compiler/math/Polynomial.h"
#include "compiler/math/Substitution.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <bit>
#include <numeric>

namespace nttc {
namespace {

using Kind = Expression::Kind;
using Values = std::vector<int64_t>;

/// The code that moves so many values one by one is about as long as that of two transforms.
constexpr unsigned kMostScattered = 512;

/// The least k with x^k = 1. Modulo x^n - x - 1 it is of no use.
int64_t orderOfX(const Scope &scope) { return rootOrderFor(scope.wrap, scope.n); }

/// The coefficients of sums and multiples of constants.
std::optional<Values> valuesOf(const Expression &node, int64_t q) {
  if (node.kind == Kind::Constant)
    return node.values;
  if (!llvm::is_contained({Kind::Add, Kind::Sub, Kind::Scale}, node.kind))
    return std::nullopt;
  std::optional<Values> values = valuesOf(node.operands[0], q);
  const std::optional<Values> others =
      node.kind == Kind::Scale ? values : valuesOf(node.operands[1], q);
  if (!values || !others)
    return std::nullopt;
  for (auto [value, other] : llvm::zip(*values, *others)) {
    const int64_t sum = node.kind == Kind::Add ? value + other : value - other;
    value = residue(node.kind == Kind::Scale ? value * node.parameter : sum, q);
  }
  return values;
}

Known knownOf(Values values, const Place &place) {
  return {{Kind::Constant, Domain::Coeff, 0, std::move(values), {}, place}};
}

/// It is worked out for a constant.
Expression substituted(const Scope &scope, Expression operand, unsigned power, unsigned shift,
                       const Place &place) {
  if (power == 1 && shift == 0 && !operand.isNorm())
    return operand;
  const Domain domain = operand.domain;
  if (auto values = domain == Domain::Coeff ? valuesOf(operand, scope.q) : std::nullopt) {
    Values moved;
    for (const Summands &summands : substitution(scope.n, scope.wrap, power, shift)) {
      int64_t sum = 0;
      for (auto [index, isSubtracted] : summands)
        sum += isSubtracted ? -(*values)[index] : (*values)[index];
      moved.push_back(residue(sum, scope.q));
    }
    return knownOf(std::move(moved), place).coefficients;
  }
  Expression node = makeExpression(Kind::Substitute, domain, {std::move(operand)}, place, power);
  node.shift = shift;
  return node;
}

/// What has no domain keeps none.
llvm::Expected<Term> substitute(const Scope &scope, Term term, unsigned power, unsigned shift,
                                const Place &place) {
  const bool hasDomain = std::holds_alternative<Expression>(term);
  llvm::Expected<Expression> operand = toExpression(scope, std::move(term), Domain::Coeff, place);
  if (!operand)
    return operand.takeError();
  Expression moved = substituted(scope, std::move(*operand), power, shift, place);
  return hasDomain ? Term(std::move(moved)) : Term(Known{std::move(moved)});
}

/// x^k modulo x^n - x - 1, where 1/x is x^(n-1) - 1.
Known densePowerOfX(const Scope &scope, int64_t k, const Place &place) {
  Values base(scope.n);
  base[k < 0 ? scope.n - 1 : 1] = 1;
  base[0] = k < 0 ? scope.q - 1 : 0;
  Values power(scope.n);
  power[0] = 1;
  for (int64_t left = std::abs(k); left != 0; left /= 2) {
    if (left % 2 != 0)
      power = multiplyInRing(power, base, scope.q, scope.wrap);
    base = multiplyInRing(base, base, scope.q, scope.wrap);
  }
  return knownOf(std::move(power), place);
}

/// Whether a sum of rotations is faster than a product, and not much longer. In one sweep, a term
/// of 1 or -1 costs about half of what a layer of three transforms does.
bool isShort(const Scope &scope, const Values &values, size_t operandSize) {
  // Each term is a copy of the operand's expression, whose length is limited.
  constexpr size_t kMostCopiedNodes = 256;
  // The calls of three transforms cost as much as so many terms of one coefficient.
  constexpr unsigned kCallsCost = 128;
  size_t terms = 0;
  unsigned cost = 0;
  for (const int64_t value : values) {
    const int64_t size = std::abs(centred(value, scope.q));
    terms += size != 0 ? 1 : 0;
    cost += size <= 1 ? size : size <= 255 ? 2 : 4;
  }
  const unsigned passes = std::bit_width(scope.n) + 2;
  const unsigned most = scope.isLifted ? 3 * passes : 2 * passes + kCallsCost / scope.n;
  return terms <= 1 || (terms * operandSize <= kMostCopiedNodes && cost <= most);
}

bool isTransform(const Term &term) {
  const auto *node = std::get_if<Expression>(&term);
  return node != nullptr && node->domain == Domain::Ntt;
}

} // namespace

llvm::Expected<Term> rotate(const Scope &scope, Term term, int64_t k, const Place &place) {
  if (scope.wrap == Wrap::NtruPrime && (k < 0 || k >= scope.n))
    return combine(scope, Kind::Mul, std::move(term), densePowerOfX(scope, k, place), place);
  const unsigned shift = residue(k, orderOfX(scope));
  if (!isTransform(term))
    return substitute(scope, std::move(term), 1, shift, place);
  Term monomial = llvm::cantFail(substitute(scope, Number::of(1, scope.q), 1, shift, place));
  return combine(scope, Kind::Mul, std::move(term), std::move(monomial), place);
}

llvm::Expected<Term> automorphism(const Scope &scope, Term term, int64_t k, const Place &place) {
  const int64_t order = orderOfX(scope);
  if (scope.wrap == Wrap::NtruPrime ? k != 1 : std::gcd(k, order) != 1)
    return inputError(place,
                      llvm::formatv("x -> x^{0} is no automorphism modulo {1}", k,
                                    modulusText(scope.n, scope.wrap)),
                      scope.wrap == Wrap::NtruPrime
                          ? "only k = 1 gives one in this ring"
                          : llvm::formatv("k must have no factor in common with {0}", order).str());
  const unsigned power = residue(k, order);
  // For k = -1 the values of a whole transform are reversed. Other k scatter them, which takes code
  // for each value.
  const bool reverses = power == order - 1 && scope.hasSmallerRings;
  if (!isTransform(term) || power == 1 ||
      (scope.block == 1 && (reverses || scope.n <= kMostScattered)))
    return substitute(scope, std::move(term), power, 0, place);
  term = llvm::cantFail(transform(scope, std::move(term), Domain::Coeff, place));
  term = llvm::cantFail(substitute(scope, std::move(term), power, 0, place));
  return transform(scope, std::move(term), Domain::Ntt, place);
}

std::optional<Expression> productByRotations(const Scope &scope, const Expression &coefficients,
                                             const Known &constant, const Place &place) {
  const std::optional<Values> values = valuesOf(constant.coefficients, scope.q);
  if (!values || !isShort(scope, *values, sizeOf(coefficients)))
    return std::nullopt;
  auto degrees =
      llvm::filter_to_vector(llvm::seq(scope.n), [&](unsigned at) { return (*values)[at] != 0; });
  // Negative terms go last, where they are subtracted.
  std::ranges::stable_partition(degrees, [&](unsigned at) { return (*values)[at] <= scope.q / 2; });
  std::optional<Expression> sum;
  for (const unsigned degree : degrees) {
    const int64_t value = (*values)[degree];
    const bool subtracts = sum && value > scope.q / 2;
    Expression term = scaled(scope, substituted(scope, coefficients, 1, degree, place),
                             subtracts ? scope.q - value : value, place);
    if (sum)
      term = makeExpression(subtracts ? Kind::Sub : Kind::Add, Domain::Coeff,
                            {std::move(*sum), std::move(term)}, place);
    sum = std::move(term);
  }
  return sum ? sum : scaled(scope, coefficients, 0, place);
}

} // namespace nttc
