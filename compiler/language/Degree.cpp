#include "compiler/language/Degree.h"

#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <bit>

namespace nttc {
namespace {

constexpr unsigned kLeastDegree = 4;

llvm::Error checkStorage(const Storage &storage, const Place &place) {
  if (storage.kind != Storage::Kind::Poly && storage.kind != Storage::Kind::Prepared)
    return llvm::Error::success();
  return inputError(place,
                    "a function with degree(d) has d values, and a polynomial or a prepared "
                    "factor has n",
                    "store each argument and the result as words, bits(d) or signed");
}

} // namespace

void parseDegree(Scope &scope, Cursor &cursor, Function &function) {
  if (!cursor.accept("degree"))
    return;
  const unsigned least = std::max(kLeastDegree, 2 * scope.block);
  if (!scope.hasSmallerRings || least > scope.n)
    return cursor.check(inputError(function.place, "this ring has no smaller one for degree(d)",
                                   "it needs x^n + 1 or x^n - 1 for a power of two n, and neither "
                                   "lift nor a listed order"));
  const std::string remedy = llvm::formatv("give a power of two from {0} to {1}", least, scope.n);
  cursor.expect("(");
  const Place place = cursor.next().place;
  const unsigned degree = cursor.number("degree", least, scope.n, remedy);
  cursor.expect(")");
  if (!std::has_single_bit(degree))
    return cursor.check(
        inputError(place, llvm::formatv("{0} does not divide n = {1}", degree, scope.n), remedy));
  function.degree = scope.n = degree;
  scope.constants.clear();
  scope.polynomials.clear();
}

llvm::Error checkSmallerRing(const Function &function) {
  if (function.degree == 0)
    return llvm::Error::success();
  for (const Argument &argument : function.arguments)
    if (llvm::Error error = checkStorage(argument.storage, argument.place))
      return error;
  return checkStorage(function.result, function.place);
}

} // namespace nttc
