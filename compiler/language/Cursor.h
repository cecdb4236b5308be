// A position in a function's tokens, with the first error that was met.
#pragma once

#include "compiler/language/Scope.h"
#include "compiler/language/Tokens.h"

#include <set>

namespace nttc {

/// After an error it skips to the end, where every rule of a recursive descent returns. It replaces
/// each named number and storage by its value, so that the tokens stand alone.
class Cursor {
public:
  Cursor(const Scope &scope, std::vector<Token> tokens) : scope(scope), tokens(std::move(tokens)) {}

  [[nodiscard]] const Token &next(size_t ahead = 0) const {
    return tokens[std::min(position + ahead, tokens.size() - 1)];
  }
  Token take();
  /// Takes a symbol, or a keyword in any letter case.
  bool accept(llvm::StringRef word);
  /// The same for a keyword that is spaced like an operator.
  bool acceptOperator(llvm::StringRef word);
  void expect(llvm::StringRef symbol);
  unsigned number(llvm::StringRef owner, unsigned least, unsigned most,
                  llvm::StringRef remedy = kShape);
  /// Takes the name of a new argument or subexpression. `what` says which.
  Token declare(llvm::StringRef what);

  void resolveNumber();
  /// Puts `words` in the place of the next `count` tokens.
  void replace(size_t count, const std::vector<Token> &words);

  /// Keeps `error`, if it is one and the first.
  void check(llvm::Error error);
  void failExpecting(const llvm::Twine &wanted, const llvm::Twine &remedy = kShape);
  [[nodiscard]] bool failed() const { return !failure.empty(); }
  [[nodiscard]] llvm::Error error() const { return llvm::createStringError(failure); }
  [[nodiscard]] std::string text() const { return spell(tokens); }

  static constexpr llvm::StringRef kShape =
      "a function reads \"(a: ntt, e: small(54)) -> a * ntt(e)\"";

private:
  const Scope &scope;
  std::vector<Token> tokens;
  size_t position = 0;
  std::set<std::string> declared;
  std::string failure;
};

} // namespace nttc
