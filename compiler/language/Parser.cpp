#include "compiler/language/Parser.h"

#include "compiler/input/Words.h"
#include "compiler/language/Rules.h"
#include "compiler/language/Terms.h"
#include "compiler/language/Tokens.h"
#include "compiler/math/Modular.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

#include <array>

namespace nttc {
namespace {

using Kind = Expression::Kind;

constexpr size_t kMostTokens = 400;
constexpr unsigned kDeepestNesting = 32;
constexpr unsigned kLargestSmall = 127;
constexpr unsigned kWidestBits = 32;
constexpr llvm::StringRef kShape = "a function reads \"(a: ntt, e: small(54)) -> a * ntt(e)\"";

struct Map {
  llvm::StringRef name;
  Kind kind;
  /// Whether a call gives d after the operand.
  enum class Width : uint8_t { Required, Optional, None } width;
  unsigned leastWidth = 0;
};

constexpr auto kMaps =
    std::to_array<Map>({{"compress", Kind::Compress, Map::Width::Required, 1},
                        {"decompress", Kind::Decompress, Map::Width::Required, 1},
                        {"truncate", Kind::Truncate, Map::Width::Required},
                        {"recentre", Kind::Recentre, Map::Width::Required},
                        {"exceeds", Kind::Exceeds, Map::Width::Optional},
                        {"decode_pair", Kind::DecodePair, Map::Width::None}});

/// The tokens that a storage is written as.
std::vector<Token> spellStorage(const Storage &storage, const Place &place) {
  std::vector<Token> words;
  auto add = [&](Token::Kind kind, llvm::StringRef text) {
    words.push_back({kind, text.str(), storage.size, place});
  };
  if (storage.kind == Storage::Kind::Words)
    add(Token::Kind::Name, "words");
  if (storage.kind == Storage::Kind::Bits) {
    add(Token::Kind::Name, "bits");
    add(Token::Kind::Symbol, "(");
    add(Token::Kind::Number, std::to_string(storage.size));
    add(Token::Kind::Symbol, ")");
  }
  if (storage.lazy)
    add(Token::Kind::Name, "lazy");
  if (storage.local)
    add(Token::Kind::Name, "local");
  return words;
}

/// A recursive descent. After the first error it skips to the end, where every rule returns.
/// It replaces each named number and storage by its value, so that the tokens stand alone.
class Parser {
public:
  Parser(const Scope &scope, std::vector<Token> tokens) : scope(scope), tokens(std::move(tokens)) {}

  llvm::Expected<Function> parse(llvm::StringRef name) {
    function.name = name.str();
    function.place = next().place;
    if (accept("chunk")) {
      function.chunk = parenthesisedNumber("chunk", scope.n);
      check(checkChunk(scope, function.chunk, function.place));
    }
    expect("(");
    if (!accept(")")) {
      parseArgument();
      while (accept(","))
        parseArgument();
      expect(")");
    }
    expect("->");
    function.body = toExpression(scope, parseSum(), Domain::Coeff, function.place);
    const Place resultPlace = next().place;
    if (accept("as"))
      parseResult();
    if (next().kind != Token::Kind::End)
      failExpecting("+, -, * or the end of the function");
    if (failure.empty())
      check(checkBody(scope, function, resultPlace));
    if (!failure.empty())
      return llvm::createStringError(failure);
    function.text = spell(tokens);
    return std::move(function);
  }

private:
  [[nodiscard]] const Token &next() const { return tokens[position]; }
  std::vector<Token>::iterator cursor() {
    return std::next(tokens.begin(), static_cast<ptrdiff_t>(position));
  }

  Token take() {
    Token token = next();
    position = std::min(position + 1, tokens.size() - 1);
    return token;
  }

  /// Takes a symbol, or a keyword in any letter case.
  bool accept(llvm::StringRef word) {
    if (!word.equals_insensitive(next().text))
      return false;
    tokens[position++].text = word.str();
    return true;
  }

  void fail(llvm::Error error) {
    std::string message = llvm::toString(std::move(error));
    if (failure.empty())
      failure = message;
    position = tokens.size() - 1;
  }

  void check(llvm::Error error) {
    if (error)
      fail(std::move(error));
  }

  void failExpecting(const llvm::Twine &wanted, const llvm::Twine &remedy = kShape) {
    std::string found = next().kind == Token::Kind::End ? "the end" : quote(next().text);
    fail(inputError(next().place, "expected " + wanted + ", and found " + found, remedy));
  }

  void expect(llvm::StringRef symbol) {
    if (!accept(symbol))
      failExpecting(quote(symbol));
  }

  Term checked(llvm::Expected<Term> term) {
    if (term)
      return std::move(*term);
    fail(term.takeError());
    return 0;
  }

  void resolveNumber() {
    auto found = scope.numbers.find(next().text);
    if (found != scope.numbers.end() && !llvm::is_contained(argumentNames(), next().text))
      tokens[position] = {Token::Kind::Number, next().text, found->second, next().place};
  }

  void resolveStorage() {
    auto found = scope.storages.find(next().text);
    if (found == scope.storages.end())
      return;
    std::vector<Token> words = spellStorage(found->second, next().place);
    tokens.insert(tokens.erase(cursor()), words.begin(), words.end());
  }

  unsigned number(llvm::StringRef owner, unsigned least, unsigned most) {
    resolveNumber();
    if (next().kind != Token::Kind::Number || next().value < int64_t{least} ||
        next().value > int64_t{most})
      failExpecting(llvm::formatv("a number from {0} to {1} for {2}", least, most, owner),
                    owner == "small" ? "small values are signed bytes; use coeff for larger ones"
                                     : kShape);
    return take().value;
  }

  unsigned parenthesisedNumber(llvm::StringRef owner, unsigned most) {
    expect("(");
    unsigned value = number(owner, 1, most);
    expect(")");
    return value;
  }

  [[nodiscard]] std::vector<llvm::StringRef> argumentNames() const {
    std::vector<llvm::StringRef> names;
    names.reserve(function.arguments.size());
    for (const Argument &argument : function.arguments)
      names.emplace_back(argument.name);
    return names;
  }

  void parseArgument() {
    if (next().kind != Token::Kind::Name)
      failExpecting("the name of an argument");
    Token name = take();
    llvm::StringRef word = name.text;
    if (llvm::is_contained(argumentNames(), word) || word.equals_insensitive("ntt") ||
        word.equals_insensitive("intt"))
      fail(inputError(name.place, "the name " + quote(word) + " is taken", "rename the argument"));
    if (function.arguments.size() == kMaxArguments)
      fail(inputError(name.place,
                      "a function takes at most " + llvm::Twine(kMaxArguments) + " arguments",
                      "split it into several functions"));
    expect(":");
    Argument argument{name.text};
    if (accept("ntt")) {
      argument.domain = Domain::Ntt;
    } else if (accept("small")) {
      argument.storage = {Storage::Kind::Small, parenthesisedNumber("small", kLargestSmall)};
    } else if (!accept("coeff")) {
      failExpecting("the type of " + quote(word),
                    didYouMean(next().text, {"coeff", "ntt", "small"}) +
                        "an argument is coeff, ntt or small(B)");
    }
    parseStorage(argument.storage);
    if (argument.domain == Domain::Ntt && argument.storage.kind == Storage::Kind::Poly)
      argument.storage.lazy |= scope.transformsAreLazy;
    if (next().kind == Token::Kind::Name && tokens[position + 1].text != ":")
      failExpectingStorage();
    function.arguments.push_back(argument);
  }

  void failExpectingStorage() {
    failExpecting("words, bits(d), lazy or local",
                  didYouMean(next().text, {"words", "bits", "lazy", "local"}) +
                      "these say how values lie in memory, as in (a: ntt bits(12)) -> a as words");
  }

  void parseResult() {
    const size_t start = position;
    const bool isNamed = scope.storages.contains(next().text);
    parseStorage(function.result);
    if (position != start)
      return;
    if (!isNamed)
      return failExpectingStorage();
    // The name stood for a plain polynomial, which takes no `as`.
    --position;
    tokens.erase(cursor());
  }

  void parseStorage(Storage &storage) {
    const Place place = next().place;
    auto setKind = [&](Storage::Kind kind) {
      if (storage.kind != Storage::Kind::Poly)
        fail(inputError(place, "these values are given two forms in memory",
                        "keep one of small(B), words and bits(d)"));
      storage.kind = kind;
    };
    while (true) {
      resolveStorage();
      if (accept("words")) {
        setKind(Storage::Kind::Words);
      } else if (accept("bits")) {
        setKind(Storage::Kind::Bits);
        storage.size = parenthesisedNumber("bits", kWidestBits);
      } else if (accept("lazy")) {
        storage.lazy = true;
      } else if (accept("local")) {
        storage.local = true;
      } else {
        break;
      }
    }
    check(checkStorage(function, storage, place));
    if (storage.kind == Storage::Kind::Poly && !scope.polysCanBeLazy)
      storage.lazy = false;
  }

  Term parseSum() {
    Term sum = parseProduct();
    while (next().text == "+" || next().text == "-") {
      Token sign = take();
      sum = checked(combine(scope, sign.text == "+" ? Kind::Add : Kind::Sub, std::move(sum),
                            parseProduct(), sign.place));
    }
    return sum;
  }

  Term parseProduct() {
    Term product = parseFactor();
    while (next().text == "*") {
      Place place = take().place;
      product = checked(combine(scope, Kind::Mul, std::move(product), parseFactor(), place));
    }
    return product;
  }

  Term parseParenthesised() {
    expect("(");
    Term inner = parseSum();
    expect(")");
    return inner;
  }

  Term parseFactor() {
    llvm::SaveAndRestore nested(depth, depth + 1);
    Place place = next().place;
    if (depth > kDeepestNesting)
      fail(inputError(place, "the function is nested too deeply",
                      "split it into several functions"));
    if (accept("-"))
      return checked(combine(scope, Kind::Mul, scope.q - 1, parseFactor(), place));
    if (accept("+"))
      return parseFactor();
    if (accept("ntt"))
      return checked(transform(scope, parseParenthesised(), Domain::Ntt, place));
    if (accept("intt"))
      return checked(transform(scope, parseParenthesised(), Domain::Coeff, place));
    if (next().text == "(")
      return parseParenthesised();
    resolveNumber();
    if (next().kind == Token::Kind::Number)
      return residue(take().value, scope.q);
    if (next().kind == Token::Kind::Name)
      return parseName();
    failExpecting("an argument, a number or '('");
    return 0;
  }

  Term parseName() {
    if (tokens[position + 1].text == "(")
      for (const Map &map : kMaps)
        if (Place place = next().place; accept(map.name))
          return parseMap(map, place);
    Token name = take();
    for (auto [index, argument] : llvm::enumerate(function.arguments))
      if (argument.name == name.text)
        return makeExpression(Kind::Argument, argument.domain, {}, name.place,
                              static_cast<int64_t>(index));
    if (auto found = scope.constants.find(name.text); found != scope.constants.end()) {
      function.constants.insert(*found);
      return Expression{Kind::Constant, Domain::Ntt, 0, found->second, {}, name.place};
    }
    if (next().text == "(")
      failCalling(name);
    else
      fail(inputError(name.place, "unknown argument " + quote(name.text),
                      didYouMean(name.text, argumentNames()) + "list every argument before ->"));
    return 0;
  }

  void failCalling(const Token &name) {
    std::vector<llvm::StringRef> calls{"ntt", "intt"};
    for (const Map &map : kMaps)
      calls.push_back(map.name);
    // A name that is merely near may mean something else: inv is not intt.
    std::vector<llvm::StringRef> misspelt;
    llvm::copy_if(calls, std::back_inserter(misspelt), [&](llvm::StringRef call) {
      return call.size() > 4 && call.edit_distance_insensitive(name.text, true, 2) <= 2;
    });
    fail(inputError(name.place, "unknown function " + quote(name.text),
                    didYouMean(name.text, misspelt) + "a body calls " + listChoices(calls)));
  }

  Term parseMap(const Map &map, const Place &place) {
    expect("(");
    Expression operand = toExpression(scope, parseSum(), Domain::Coeff, place);
    unsigned width = 0;
    if (map.width == Map::Width::Required ||
        (map.width == Map::Width::Optional && next().text == ",")) {
      expect(",");
      width = number(map.name, map.leastWidth, kWidestBits);
    }
    expect(")");
    Domain domain = operand.domain;
    return makeExpression(map.kind, domain, {std::move(operand)}, place, width);
  }

  const Scope &scope;
  std::vector<Token> tokens;
  size_t position = 0;
  unsigned depth = 0;
  Function function;
  std::string failure;
};

} // namespace

llvm::Expected<Function> parseFunction(const Scope &scope, llvm::StringRef name,
                                       llvm::StringRef text, const Place &place) {
  llvm::Expected<std::vector<Token>> tokens = tokenize(text, place, kMostTokens);
  if (!tokens)
    return tokens.takeError();
  return Parser(scope, std::move(*tokens)).parse(name);
}

} // namespace nttc
