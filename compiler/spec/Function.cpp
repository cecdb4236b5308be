#include "compiler/spec/Function.h"

#include "compiler/math/Modular.h"
#include "compiler/spec/Terms.h"
#include "compiler/spec/Tokens.h"
#include "compiler/spec/Words.h"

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

struct SchemeCall {
  llvm::StringRef name;
  Kind kind;
  bool needsWidth;
  /// Whether the operand must be an argument that is stored as bits.
  bool takesBits;
};

constexpr std::array<SchemeCall, 6> kSchemeCalls{{{"compress", Kind::Compress, true, false},
                                                  {"decompress", Kind::Decompress, true, true},
                                                  {"truncate", Kind::Truncate, true, false},
                                                  {"recentre", Kind::Recentre, true, true},
                                                  {"exceeds", Kind::Exceeds, false, true},
                                                  {"decode_pair", Kind::DecodePair, false, false}}};

/// A recursive descent. After the first error it skips to the end, where every rule returns.
class Parser {
public:
  /// `constants` is null for a user's function.
  Parser(const Spec &spec, std::vector<Token> tokens, const NamedConstants *constants)
      : spec(spec), tokens(std::move(tokens)), constants(constants) {}

  llvm::Expected<Function> parse(llvm::StringRef name) {
    function.name = name.str();
    function.place = next().place;
    if (forScheme() && accept("chunk"))
      function.chunk = parenthesisedNumber("chunk", spec.n);
    expect("(");
    if (!accept(")")) {
      parseArgument();
      while (accept(","))
        parseArgument();
      expect(")");
    }
    expect("->");
    function.body = toExpression(spec, parseSum(), Domain::Coeff, function.place);
    if (forScheme() && accept("as"))
      parseQualifiers(function.result);
    if (next().kind != Token::Kind::End)
      failExpecting("+, -, * or the end of the function");
    if (!failure.empty())
      return llvm::createStringError(failure);
    function.text = spell(tokens);
    return std::move(function);
  }

private:
  [[nodiscard]] bool forScheme() const { return constants != nullptr; }
  [[nodiscard]] const Token &next() const { return tokens[position]; }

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

  unsigned number(llvm::StringRef owner, unsigned least, unsigned most) {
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
      argument.storage.lazy = !forScheme() && spec.storesLazily();
    } else if (accept("small")) {
      argument.storage = {Storage::Kind::Small, parenthesisedNumber("small", kLargestSmall)};
    } else if (!accept("coeff")) {
      failExpecting("the type of " + quote(word),
                    didYouMean(next().text, {"coeff", "ntt", "small"}) +
                        "an argument is coeff, ntt or small(B)");
    }
    if (forScheme())
      parseQualifiers(argument.storage);
    function.arguments.push_back(argument);
  }

  void parseQualifiers(Storage &storage) {
    while (true) {
      if (accept("words")) {
        storage.kind = Storage::Kind::Words;
      } else if (accept("bits")) {
        storage.kind = Storage::Kind::Bits;
        storage.size = parenthesisedNumber("bits", kWidestBits);
      } else if (accept("lazy")) {
        storage.lazy = true;
      } else if (accept("local")) {
        storage.local = true;
      } else {
        break;
      }
    }
    if (storage.kind == Storage::Kind::Poly && spec.layout == Layout::Packed)
      storage.lazy = false;
  }

  Term parseSum() {
    Term sum = parseProduct();
    while (next().text == "+" || next().text == "-") {
      Token sign = take();
      sum = checked(combine(spec, sign.text == "+" ? Kind::Add : Kind::Sub, std::move(sum),
                            parseProduct(), sign.place));
    }
    return sum;
  }

  Term parseProduct() {
    Term product = parseFactor();
    while (next().text == "*") {
      Place place = take().place;
      product = checked(combine(spec, Kind::Mul, std::move(product), parseFactor(), place));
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
      return checked(combine(spec, Kind::Mul, spec.q - 1, parseFactor(), place));
    if (accept("+"))
      return parseFactor();
    if (accept("ntt"))
      return checked(transform(spec, parseParenthesised(), Domain::Ntt, place));
    if (accept("intt"))
      return checked(transform(spec, parseParenthesised(), Domain::Coeff, place));
    if (next().text == "(")
      return parseParenthesised();
    if (next().kind == Token::Kind::Number)
      return residue(take().value, spec.q);
    if (next().kind == Token::Kind::Name)
      return parseName();
    failExpecting("an argument, a number or '('");
    return 0;
  }

  Term parseName() {
    Token name = take();
    for (auto [index, argument] : llvm::enumerate(function.arguments))
      if (argument.name == name.text)
        return makeExpression(Kind::Argument, argument.domain, {}, name.place,
                              static_cast<int64_t>(index));
    if (forScheme()) {
      if (auto found = constants->find(name.text); found != constants->end())
        return Expression{Kind::Constant, Domain::Ntt, 0, found->second, {}, name.place};
      for (const SchemeCall &call : kSchemeCalls)
        if (call.name == name.text)
          return parseSchemeCall(call, name.place);
    }
    if (next().text == "(")
      fail(inputError(name.place, "unknown function " + quote(name.text),
                      didYouMean(name.text, {"ntt", "intt"}) + "a body calls ntt() or intt()"));
    else
      fail(inputError(name.place, "unknown argument " + quote(name.text),
                      didYouMean(name.text, argumentNames()) + "list every argument before ->"));
    return 0;
  }

  Term parseSchemeCall(const SchemeCall &call, const Place &place) {
    expect("(");
    Expression operand = toExpression(spec, parseSum(), Domain::Coeff, place);
    unsigned width = 0;
    if (call.needsWidth || next().text == ",") {
      expect(",");
      width = number(call.name, 0, kWidestBits);
    }
    expect(")");
    if (call.takesBits &&
        (operand.kind != Kind::Argument ||
         function.arguments[operand.parameter].storage.kind != Storage::Kind::Bits))
      fail(inputError(place, call.name + " takes an argument that is stored as bits",
                      "declare the argument with bits(d)"));
    Domain domain = operand.domain;
    return makeExpression(call.kind, domain, {std::move(operand)}, place, width);
  }

  const Spec &spec;
  std::vector<Token> tokens;
  const NamedConstants *constants;
  size_t position = 0;
  unsigned depth = 0;
  Function function;
  std::string failure;
};

llvm::Expected<Function> parse(const Spec &spec, llvm::StringRef name, llvm::StringRef text,
                               const Place &place, const NamedConstants *constants) {
  llvm::Expected<std::vector<Token>> tokens = tokenize(text, place, kMostTokens);
  if (!tokens)
    return tokens.takeError();
  return Parser(spec, std::move(*tokens), constants).parse(name);
}

} // namespace

llvm::Error checkFunctionName(llvm::StringRef name, const Place &place) {
  if (!isIdentifier(name) || name.size() > kLongestName)
    return inputError(place, "the function name " + quote(name) + " is not a C identifier",
                      "use at most " + llvm::Twine(kLongestName) +
                          " letters, digits and _, with no digit first");
  if (llvm::is_contained({"ntt", "intt", "mul_ntt", "add", "sub", "get", "set", "poly", "coeff",
                          "reduce_coeff", "self_test"},
                         name))
    return nameIsTaken(name, place);
  return llvm::Error::success();
}

llvm::Error nameIsTaken(llvm::StringRef name, const Place &place) {
  return inputError(place, "the library has its own " + quote(name),
                    "rename the function, as in " + quote("my_" + name.str()));
}

llvm::Expected<Function> parseFunction(const Spec &spec, llvm::StringRef name, llvm::StringRef text,
                                       const Place &place) {
  return parse(spec, name, text, place, nullptr);
}

llvm::Expected<Function> parseSchemeFunction(const Spec &spec, llvm::StringRef name,
                                             llvm::StringRef text,
                                             const NamedConstants &constants) {
  // The text is in no file, so everything in it stands at the spec as a whole.
  return parse(spec, name, text, {spec.placeOf("").file}, &constants);
}

} // namespace nttc
