#include "compiler/language/Parser.h"

#include "compiler/input/Words.h"
#include "compiler/language/Calls.h"
#include "compiler/language/Degree.h"
#include "compiler/language/Rules.h"
#include "compiler/language/Signature.h"
#include "compiler/math/Modular.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace nttc {
namespace {

using Kind = Expression::Kind;

constexpr size_t kMostTokens = 400;
constexpr unsigned kDeepestNesting = 32;
constexpr unsigned kWidestBits = 32;

class Parser {
public:
  Parser(Scope outer, std::vector<Token> tokens)
      : scope(std::move(outer)), cursor(scope, std::move(tokens)) {}

  llvm::Expected<Function> parse(llvm::StringRef name) {
    function.name = name.str();
    function.place = cursor.next().place;
    parseDegree(scope, cursor, function);
    parseArguments(scope, cursor, function);
    for (auto [number, argument] : llvm::enumerate(function.arguments))
      names[argument.name] = operandOf(argument, number);
    parseBindings();
    const Place bodyPlace = cursor.next().place;
    Operand body = parseSum();
    const Place resultPlace = cursor.next().place;
    parseResult(scope, cursor, function);
    if (cursor.next().kind != Token::Kind::End)
      cursor.failExpecting("+, -, * or the end of the function");
    if (!cursor.failed())
      cursor.check(setBody(std::move(body), bodyPlace, resultPlace));
    cursor.check(checkSmallerRing(function));
    if (cursor.failed())
      return cursor.error();
    function.text = cursor.text();
    return std::move(function);
  }

private:
  llvm::Error setBody(Operand body, const Place &place, const Place &resultPlace) {
    if (body.isArray)
      return inputError(place, "the result is an array, and a function gives one polynomial",
                        "sum products with dot(a, b), or pick an element, as in a[0]");
    llvm::Expected<Expression> whole =
        toExpression(scope, std::move(body.elements[0]), Domain::Coeff, function.place);
    if (!whole)
      return whole.takeError();
    function.body = std::move(*whole);
    if (function.result.kind == Storage::Kind::Prepared && !scope.isLifted &&
        function.body.domain == Domain::Coeff && !function.body.isNorm())
      function.body = makeExpression(Kind::Ntt, Domain::Ntt, {std::move(function.body)}, place);
    if (llvm::Error error = checkBody(scope, function, resultPlace))
      return error;
    if (function.body.isNorm())
      function.result.kind = Storage::Kind::Number;
    return llvm::Error::success();
  }

  Operand checked(llvm::Expected<Operand> operand) {
    if (operand)
      return std::move(*operand);
    cursor.check(operand.takeError());
    return {};
  }

  [[nodiscard]] Operand operandOf(const Argument &argument, int64_t number) const {
    const bool isPrepared = argument.storage.kind == Storage::Kind::Prepared;
    Expression node = makeExpression(Kind::Argument,
                                     isPrepared && !scope.isLifted ? Domain::Ntt : argument.domain,
                                     {}, argument.place, number);
    Operand operand{{}, argument.length != 0};
    for (; node.element < std::max(1U, argument.length); ++node.element)
      operand.elements.push_back(isPrepared ? Term(Factor{node}) : Term(node));
    return operand;
  }

  [[nodiscard]] Operand operandOf(llvm::ArrayRef<int64_t> values, Domain domain,
                                  const Place &place) const {
    Operand operand{{}, values.size() > scope.n};
    for (; !values.empty(); values = values.drop_front(scope.n)) {
      Expression node{Kind::Constant, domain, 0, values.take_front(scope.n).vec(), {}, place};
      operand.elements.push_back(domain == Domain::Ntt ? Term(node) : Term(Known{node}));
    }
    return operand;
  }

  /// "let t = a * b, u = t + 1 in". An argument may be named let, but no name can follow it.
  void parseBindings() {
    while (cursor.next(1).kind == Token::Kind::Name && cursor.next(2).text == "=" &&
           cursor.acceptOperator("let")) {
      parseBinding();
      while (cursor.accept(","))
        parseBinding();
      if (!cursor.acceptOperator("in"))
        cursor.failExpecting("',' or 'in'", "write it as in let t = a * b, u = t + 1 in t * u");
    }
  }

  void parseBinding() {
    const Token name = cursor.declare("subexpression");
    cursor.expect("=");
    Operand value = parseSum();
    names[name.text] = std::move(value);
  }

  Operand parseSum() {
    Operand sum = parseProduct();
    while (cursor.next().text == "+" || cursor.next().text == "-") {
      Token sign = cursor.take();
      sum = checked(combine(scope, sign.text == "+" ? Kind::Add : Kind::Sub, std::move(sum),
                            parseProduct(), sign.place));
    }
    return sum;
  }

  Operand parseProduct() {
    Operand product = parseFactor();
    while (cursor.next().text == "*") {
      Place place = cursor.take().place;
      product = checked(combine(scope, Kind::Mul, std::move(product), parseFactor(), place));
    }
    return product;
  }

  Operand parseFactor() {
    llvm::SaveAndRestore nested(depth, depth + 1);
    Place place = cursor.next().place;
    if (depth > kDeepestNesting)
      cursor.check(inputError(place, "the function is nested too deeply",
                              "split it into several functions"));
    if (cursor.accept("-"))
      return checked(combine(scope, Kind::Mul, Operand{{scope.q - 1}}, parseFactor(), place));
    if (cursor.accept("+"))
      return parseFactor();
    Operand operand = parsePrimary();
    while (cursor.next().text == "[")
      operand = parseElement(std::move(operand));
    return operand;
  }

  Operand parseElement(Operand array) {
    if (const Place place = cursor.take().place; !array.isArray)
      cursor.check(inputError(place, "only an array has elements",
                              "declare it as in a: coeff[3]; a body cannot pick a coefficient"));
    const unsigned index =
        cursor.number("an index", 0, array.elements.size() - 1, "the first element is number 0");
    cursor.expect("]");
    return {{std::move(array.elements[index])}};
  }

  Operand parsePrimary() {
    if (cursor.accept("(")) {
      Operand inner = parseSum();
      cursor.expect(")");
      return inner;
    }
    if (cursor.next().text == "[")
      return parseArray();
    for (const Builtin &builtin : builtins()) {
      const bool isReserved = builtin.name == "ntt" || builtin.name == "intt";
      if (Place place = cursor.next().place;
          (isReserved || cursor.next(1).text == "(") && cursor.accept(builtin.name))
        return parseCall(builtin, place);
    }
    cursor.resolveNumber();
    if (cursor.next().kind == Token::Kind::Number)
      return {{residue(cursor.take().value, scope.q)}};
    if (cursor.next().kind == Token::Kind::Name)
      return parseName();
    cursor.failExpecting("an argument, a number or '('");
    return {};
  }

  /// Operands with commas between them: `count`, or as many as there are.
  std::vector<Operand> parseList(unsigned count, const Place &place, const std::string &remedy) {
    std::vector<Operand> operands;
    operands.push_back(parseSum());
    while (operands.size() != count && cursor.accept(",")) {
      operands.push_back(parseSum());
      cursor.check(checkSize(operands, place));
    }
    if (operands.size() < count)
      cursor.failExpecting("','", remedy);
    return operands;
  }

  Operand parseArray() {
    const Place place = cursor.take().place;
    Operand array{{}, true};
    for (Operand &element : parseList(Builtin::kAnyOperands, place, "")) {
      const auto *node = std::get_if<Expression>(element.elements.data());
      if (element.isArray || (node != nullptr && node->isNorm()) ||
          array.elements.size() == kLongestArray)
        cursor.check(inputError(
            place, "an array holds at most " + llvm::Twine(kLongestArray) + " single polynomials",
            "list them one by one, as in [a[0], a[1], b]"));
      array.elements.push_back(std::move(element.elements[0]));
    }
    cursor.expect("]");
    return array;
  }

  Operand parseName() {
    Token name = cursor.take();
    if (auto found = names.find(name.text); found != names.end())
      return usedAt(found->second, name.place);
    if (auto found = scope.constants.find(name.text); found != scope.constants.end()) {
      function.constants.insert(*found);
      return operandOf(found->second, Domain::Ntt, name.place);
    }
    if (auto found = scope.polynomials.find(name.text); found != scope.polynomials.end())
      return operandOf(found->second, Domain::Coeff, name.place);
    if (cursor.next().text == "(")
      failCalling(name);
    else
      failNaming(name);
    return {};
  }

  static Operand usedAt(Operand operand, const Place &place) {
    for (Term &term : operand.elements) {
      if (auto *factor = std::get_if<Factor>(&term))
        factor->argument.place = place;
      else if (auto *node = std::get_if<Expression>(&term); node && node->kind == Kind::Argument)
        node->place = place;
    }
    return operand;
  }

  void failNaming(const Token &name) {
    std::vector<llvm::StringRef> known;
    llvm::append_range(known, llvm::make_first_range(names));
    llvm::append_range(known, llvm::make_first_range(scope.polynomials));
    cursor.check(inputError(name.place, "unknown argument " + quote(name.text),
                            name.text == "let"
                                ? "let opens the body, as in (a: ntt) -> let t = a * a in t * t"
                                : didYouMean(name.text, known) +
                                      "list every argument before ->, and every constant in "
                                      "[constants]"));
  }

  void failCalling(const Token &name) {
    std::vector<llvm::StringRef> calls;
    for (const Builtin &builtin : builtins())
      calls.push_back(builtin.name);
    // A short name that is merely near may mean something else: int is neither intt nor inv.
    std::vector<llvm::StringRef> misspelt;
    llvm::copy_if(calls, std::back_inserter(misspelt), [&](llvm::StringRef call) {
      return call.size() > 4 && call.edit_distance_insensitive(name.text, true, 2) <= 2;
    });
    cursor.check(
        inputError(name.place, "unknown function " + quote(name.text),
                   didYouMean(name.text, misspelt) + "a body calls " + listChoices(calls)));
  }

  Operand parseCall(const Builtin &builtin, const Place &place) {
    using Parameter = Builtin::Parameter;
    const std::string remedy = "write it as " + builtin.form.str();
    auto expect = [&](llvm::StringRef symbol) {
      if (!cursor.accept(symbol))
        cursor.failExpecting(quote(symbol), remedy);
    };
    expect("(");
    Call call{parseList(builtin.operands, place, remedy), 0, place};
    if (builtin.parameter != Parameter::None &&
        (builtin.parameter != Parameter::OptionalBits || cursor.next().text == ",")) {
      expect(",");
      call.parameter =
          cursor.number(builtin.name, builtin.leastParameter,
                        builtin.parameter == Parameter::Step ? scope.q - 1 : kWidestBits, remedy);
    }
    expect(")");
    return cursor.failed() ? Operand() : checked(builtin.apply(scope, std::move(call)));
  }

  Scope scope;
  Cursor cursor;
  unsigned depth = 0;
  Function function;
  /// The arguments, and what `let` has named.
  std::map<std::string, Operand> names;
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
