#include "compiler/spec/Constants.h"

#include "compiler/input/Words.h"
#include "compiler/math/Modular.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace nttc {
namespace {

constexpr size_t kMostConstants = 64;
constexpr size_t kLargestFile = 1'000'000;

std::optional<std::vector<int64_t>> readFile(KeyReader &keys, const std::string &key) {
  const std::optional<std::string> contents = keys.file(key, kLargestFile);
  if (!contents)
    return std::nullopt;
  llvm::StringRef text = *contents;
  text.consume_front("\xef\xbb\xbf");
  std::string cause = "it holds more than one list of numbers";
  // The parser recurses, so it must not see deep nesting.
  if (text.count('[') <= 1 && !text.contains('{')) {
    auto values = llvm::json::parse<std::vector<int64_t>>(text, "list");
    if (values)
      return std::move(*values);
    cause = llvm::toString(values.takeError());
  }
  keys.fail(key, quote(*keys.text(key)) + " is no JSON list of whole numbers: " + cause,
            "write the coefficients as in [5, 0, -12, 7], the constant term first");
  return std::nullopt;
}

} // namespace

void readConstants(KeyReader &keys, const Settings &settings, Spec &spec) {
  for (const auto &[key, setting] : settings) {
    llvm::StringRef name = key;
    if (!name.consume_front(kConstantsPrefix) || !keys.has(key))
      continue;
    if (!isIdentifier(name) || name.equals_insensitive("ntt") || name.equals_insensitive("intt"))
      keys.fail(key, "a constant cannot be named " + quote(name),
                "use letters, digits and _, with no digit first, and neither ntt nor intt");
    if (spec.constants.size() == kMostConstants)
      keys.fail(key, "the spec has too many constants",
                llvm::formatv("a library holds at most {0}", kMostConstants));
    if (setting.kind == Setting::Kind::Literal)
      keys.fail(key, "the constant " + quote(name) + " is not a polynomial",
                "give n coefficients, or the path of a JSON list of them; write a number in the "
                "function itself, and other keys above [constants]");
    if (keys.failed())
      return;
    const bool isPath = setting.kind == Setting::Kind::Text &&
                        !llvm::StringRef(setting.text).ltrim().starts_with("[");
    std::optional<std::vector<int64_t>> values = isPath ? readFile(keys, key) : keys.integers(key);
    if (!values)
      return;
    if (values->size() != spec.n)
      return keys.fail(key,
                       llvm::formatv("the constant {0} has {1} coefficients, and n = {2}",
                                     quote(name), values->size(), spec.n),
                       "give all n, the constant term first, with zeros where there is no term");
    for (int64_t &value : *values)
      value = residue(value, spec.q);
    spec.constants[name.str()] = std::move(*values);
  }
}

} // namespace nttc
