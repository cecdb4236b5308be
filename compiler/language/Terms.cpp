#include "compiler/language/Terms.h"

#include "compiler/math/Modular.h"

namespace nttc {
namespace {

using Kind = Expression::Kind;

Expression transformed(Expression operand, Domain target, const Place &place) {
  return makeExpression(target == Domain::Ntt ? Kind::Ntt : Kind::Intt, target,
                        {std::move(operand)}, place);
}

Expression scaled(const Scope &scope, Expression operand, int64_t factor, const Place &place) {
  if (operand.kind == Kind::Scale)
    return scaled(scope, std::move(operand.operands[0]), mulMod(factor, operand.parameter, scope.q),
                  place);
  if (factor == 1)
    return operand;
  Domain domain = operand.domain;
  return makeExpression(Kind::Scale, domain, {std::move(operand)}, place, factor);
}

} // namespace

Expression makeExpression(Kind kind, Domain domain, std::vector<Expression> operands,
                          const Place &place, int64_t parameter) {
  return {kind, domain, parameter, {}, std::move(operands), place};
}

Expression toExpression(const Scope &scope, Term term, Domain domain, const Place &place) {
  if (auto *expression = std::get_if<Expression>(&term))
    return std::move(*expression);
  // A constant is its own remainder modulo the polynomial of every block.
  unsigned block = domain == Domain::Ntt ? scope.block : scope.n;
  Expression constant = makeExpression(Kind::Constant, domain, {}, place);
  constant.values.resize(scope.n);
  for (unsigned index = 0; index < scope.n; index += block)
    constant.values[index] = std::get<int64_t>(term);
  return constant;
}

llvm::Expected<Term> combine(const Scope &scope, Kind kind, Term left, Term right,
                             const Place &place) {
  const int64_t *leftInteger = std::get_if<int64_t>(&left);
  const int64_t *rightInteger = std::get_if<int64_t>(&right);
  if (leftInteger != nullptr && rightInteger != nullptr) {
    if (kind == Kind::Mul)
      return mulMod(*leftInteger, *rightInteger, scope.q);
    return residue(*leftInteger + (kind == Kind::Add ? *rightInteger : -*rightInteger), scope.q);
  }
  if (kind == Kind::Mul && leftInteger != nullptr)
    return scaled(scope, std::get<Expression>(std::move(right)), *leftInteger, place);
  if (kind == Kind::Mul && rightInteger != nullptr)
    return scaled(scope, std::get<Expression>(std::move(left)), *rightInteger, place);

  Domain domain = std::get<Expression>(leftInteger == nullptr ? left : right).domain;
  std::vector<Expression> operands;
  operands.push_back(toExpression(scope, std::move(left), domain, place));
  operands.push_back(toExpression(scope, std::move(right), domain, place));
  if (operands[0].domain != operands[1].domain)
    return inputError(place,
                      domain == Domain::Ntt
                          ? "mixed domains: ntt on the left, and coeff on the right"
                          : "mixed domains: coeff on the left, and ntt on the right",
                      "convert one side with ntt() or intt()");
  if (kind != Kind::Mul || domain == Domain::Ntt)
    return makeExpression(kind, domain, std::move(operands), place);
  for (Expression &operand : operands)
    operand = transformed(std::move(operand), Domain::Ntt, place);
  return transformed(makeExpression(Kind::Mul, Domain::Ntt, std::move(operands), place),
                     Domain::Coeff, place);
}

llvm::Expected<Term> transform(const Scope &scope, Term term, Domain target, const Place &place) {
  if (std::holds_alternative<int64_t>(term))
    return toExpression(scope, std::move(term), target, place);
  if (std::get<Expression>(term).domain != target)
    return transformed(std::get<Expression>(std::move(term)), target, place);
  return inputError(place,
                    target == Domain::Ntt ? "the operand of ntt() is in the ntt domain already"
                                          : "the operand of intt() is in the coeff domain already",
                    "remove the call, or correct the domain of an argument");
}

} // namespace nttc
