#include "compiler/spec/ReadSpec.h"

#include "compiler/input/Words.h"
#include "compiler/language/Parser.h"
#include "compiler/language/Rules.h"
#include "compiler/spec/Constants.h"
#include "compiler/spec/LiftKeys.h"
#include "compiler/spec/RingKeys.h"
#include "dialects/zq/StrategyNames.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <algorithm>

namespace nttc {
namespace {

using llvm::formatv;

constexpr unsigned kLargestBudget = 1U << 30;

constexpr auto kCommonKeys = std::to_array<llvm::StringRef>(
    {"name",         "n",           "q",      "reduction", "layout",  "mcu",      "wrap",
     "layers",       "root",        "order",  "lift",      "output",  "optimize", "tables",
     "wipe",         "self_test",   "sha3",   "seeds",     "exports", "url",      "budget.flash",
     "budget.stack", "scheme.kind", "target", "lanes"});

/// What `sha3 = true` adds.
constexpr auto kHashFunctions = std::to_array<llvm::StringRef>(
    {"shake128_init", "shake256_init", "sha3_256_init", "sha3_512_init", "sha3_absorb",
     "sha3_squeeze", "sha3_read", "sha3_wipe"});

/// Whether NAME.h would hide a header of the toolchain, on a file system that ignores case too.
bool hidesHeader(llvm::StringRef name) {
  constexpr llvm::StringRef kHeaders =
      "alloca arduino assert ctype errno float inttypes limits math setjmp stdarg stdbool stddef "
      "stdint stdio stdlib string time";
  return llvm::is_contained(llvm::split(kHeaders, ' '), name.lower());
}

std::string makeIdentifier(llvm::StringRef text) {
  std::string name = text.take_front(kLongestName - 8).str();
  std::ranges::replace_if(name, std::not_fn(isIdentifierCharacter), '_');
  if (!isIdentifier(name) || hidesHeader(name) || isKeyword(name))
    name.insert(0, name.empty() ? "ntt" : "ntt_");
  return name;
}

std::string readName(KeyReader &keys, llvm::StringRef fileName) {
  std::optional<std::string> name = keys.text("name");
  if (!name)
    return makeIdentifier(llvm::sys::path::stem(fileName));
  std::string example = "such as " + quote(makeIdentifier(*name));
  if (!isIdentifier(*name) || isKeyword(*name))
    keys.fail("name", "the name " + quote(*name) + " is not a C identifier",
              "use letters, digits and _, with no digit first and no keyword, " + example);
  else if (name->size() > kLongestName)
    keys.fail("name", "the name is too long", formatv("use at most {0} characters", kLongestName));
  else if (hidesHeader(*name))
    keys.fail("name", *name + ".h would hide a header of the toolchain",
              "use another name, " + example);
  return *name;
}

std::string readReduction(KeyReader &keys, const Spec &spec) {
  std::vector<llvm::StringRef> names{"auto"};
  std::vector<llvm::StringRef> applicable{"auto"};
  for (const StrategyName &strategy : strategyNames()) {
    names.push_back(strategy.name);
    if (spec.lift || spec.coeffBits() <= strategy.maxBits)
      applicable.push_back(strategy.name);
  }
  unsigned index = keys.choice("reduction", names);
  if (!llvm::is_contained(applicable, names[index]))
    keys.fail("reduction",
              formatv("{0} needs a q below 2^{1}, and q = {2} has {3} bits", names[index],
                      strategyNames()[index - 1].maxBits, spec.q, spec.coeffBits()),
              "use " + listChoices(applicable));
  return names[index].str();
}

std::string readUrl(KeyReader &keys) {
  const std::string written = keys.text("url").value_or("");
  llvm::StringRef url = llvm::StringRef(written).trim();
  if (llvm::any_of(url, [](unsigned char byte) { return byte <= ' ' || byte == 127; }))
    keys.fail("url", "the url holds a space or a control character",
              "write it as a browser shows it, with %20 for a space");
  // As in a browser, what no URL holds as it is gets escaped. So it is plain text in any file.
  std::string escaped;
  for (char byte : url)
    if (llvm::isPrint(byte) && !llvm::StringRef("\"<>\\^`{|}").contains(byte))
      escaped += byte;
    else
      escaped += "%" + llvm::toHex(llvm::StringRef(&byte, 1));
  return escaped;
}

void readExports(KeyReader &keys, Spec &spec) {
  auto isSpecsOwn = [&](const std::string &name) {
    return keys.has(kFunctionsPrefix.str() + name) || keys.has(kSamplersPrefix.str() + name);
  };
  spec.exports = keys.list("exports");
  // A function of the spec may itself be named all.
  if (spec.exports && spec.exports->size() == 1 &&
      llvm::StringRef(spec.exports->front()).equals_insensitive("all") &&
      !isSpecsOwn(spec.exports->front()))
    spec.exports.reset();
  if (!spec.exports)
    return;
  if (spec.exports->empty())
    keys.fail(
        "exports", "the library exports nothing",
        "list functions without their prefix, as in [\"ntt\", \"intt\"], or leave exports out");
  for (std::string &name : *spec.exports)
    if (!isSpecsOwn(name))
      name = llvm::StringRef(name).lower();
  if (spec.offers("self_test") && keys.has("self_test") && !spec.selfTest)
    keys.fail("self_test", "self_test is false, and exports lists it", "remove one of the two");
  spec.selfTest |= spec.offers("self_test");
}

/// Reads a key that adds functions which are of use only together: it or any of their names exports
/// them all.
bool readGroup(KeyReader &keys, Spec &spec, const std::string &key,
               llvm::ArrayRef<llvm::StringRef> functions) {
  bool isOn = keys.choice(key, {"false", "true"}) != 0;
  if (!spec.exports)
    return isOn;
  for (llvm::StringRef name : functions) {
    if (isOn || !spec.offers(name))
      continue;
    if (keys.has(key))
      keys.fail(key, key + " is false, and exports lists " + name, "remove one of the two");
    isOn = true;
  }
  for (llvm::StringRef name : functions)
    if (isOn && !spec.offers(name))
      spec.exports->push_back(name.str());
  return isOn;
}

llvm::Error checkFunctionName(llvm::StringRef name, const Place &place) {
  if (!isIdentifier(name) || name.size() > kLongestName)
    return inputError(place, "the function name " + quote(name) + " is not a C identifier",
                      "use at most " + llvm::Twine(kLongestName) +
                          " letters, digits and _, with no digit first");
  if (llvm::is_contained({"ntt", "intt", "mul_ntt", "add", "sub", "get", "set", "poly", "coeff",
                          "reduce_coeff", "self_test"},
                         name))
    return inputError(place, "the library has its own " + quote(name),
                      "rename the function, as in " + quote("my_" + name.str()));
  return llvm::Error::success();
}

void checkRam(KeyReader &keys, const Spec &spec) {
  if (spec.target != Target::Avr || spec.polyBytes() <= spec.part.ramBytes)
    return;
  Spec packed = spec;
  packed.layout = Layout::Packed;
  std::string remedy = "choose a part with more RAM or a smaller n";
  if (packed.polyBytes() < spec.part.ramBytes)
    remedy += formatv(", or layout = \"packed\", which takes {0} bytes", packed.polyBytes());
  keys.fail(keys.has("mcu") ? "mcu" : "n",
            formatv("a polynomial takes {0} bytes, and {1} has {2} bytes of RAM", spec.polyBytes(),
                    spec.part.name, spec.part.ramBytes),
            remedy);
}

llvm::Error readFunctions(KeyReader &keys, const Settings &settings, Spec &spec) {
  constexpr size_t kMostFunctions = 64;
  Scope scope = spec.scope();
  scope.numbers = spec.numbers;
  for (const auto &[key, setting] : settings)
    if (llvm::StringRef name = key; name.consume_front(kFunctionsPrefix) && keys.has(key) &&
                                    setting.kind == Setting::Kind::Text)
      scope.functions[name.str()] = {setting.text, setting.textPlace};
  for (const auto &[key, setting] : settings) {
    llvm::StringRef name = key;
    if (!name.consume_front(kFunctionsPrefix) || !keys.has(key))
      continue;
    if (spec.functions.size() == kMostFunctions)
      keys.fail(key, "the spec has too many functions",
                formatv("a library holds at most {0}", kMostFunctions));
    if (setting.kind != Setting::Kind::Text)
      keys.fail(key, "the function " + quote(name) + " is not a string",
                "write it as \"(a: ntt, b: ntt) -> intt(a * b)\"; other keys go above [functions]");
    if (keys.failed())
      return keys.error();
    if (llvm::Error error = checkFunctionName(name, setting.keyPlace))
      return error;
    llvm::Expected<Function> function = parseFunction(scope, name, setting.text, setting.textPlace);
    if (!function)
      return function.takeError();
    spec.functions.push_back(std::move(*function));
  }
  return checkMakers(spec.functions);
}

/// A prepared factor can come from nowhere else.
void exportMakers(Spec &spec) {
  for (const Function &function : spec.functions)
    for (const Argument &argument : function.arguments)
      if (const std::string &maker = argument.storage.maker;
          !maker.empty() && spec.offers(function.name) && !spec.offers(maker))
        spec.exports->push_back(maker);
}

} // namespace

llvm::Expected<Spec> readSpec(llvm::StringRef text, llvm::StringRef fileName,
                              llvm::ArrayRef<std::string> overrides, const SchemeReader &schemes,
                              PartReader readPart, TextDecoder decode) {
  llvm::Expected<Settings> settings = readSettings(text, fileName, overrides);
  if (!settings)
    return settings.takeError();
  Spec spec;
  for (const auto &[key, setting] : *settings)
    spec.places[key] = setting.valuePlace;
  spec.places[""] = {fileName.str()};

  KeyReader keys(*settings, spec.placeOf(""), std::move(decode));
  std::vector<llvm::StringRef> known(kCommonKeys.begin(), kCommonKeys.end());
  llvm::append_range(known, schemes.keys);
  keys.allowOnly(known);
  spec.name = readName(keys, fileName);
  spec.target = static_cast<Target>(keys.choice("target", kTargetNames));
  spec.lanes = 1U << keys.choice("lanes", {"1", "2", "4"});
  spec.part = readPart(keys);
  spec.layout = static_cast<Layout>(keys.choice("layout", kLayoutNames));
  spec.lazyOutput = keys.choice("output", kOutputNames) != 0;
  spec.optimizeSize = keys.choice("optimize", kOptimizeNames) != 0;
  spec.tables = static_cast<Tables>(keys.choice("tables", kTablesNames));
  spec.wipe = keys.choice("wipe", {"true", "false"}) == 0;
  spec.selfTest = keys.choice("self_test", {"false", "true"}) != 0;
  spec.flashBudget = keys.integerIn("budget.flash", 1, kLargestBudget);
  spec.stackBudget = keys.integerIn("budget.stack", 1, kLargestBudget);
  spec.url = readUrl(keys);
  readExports(keys, spec);
  spec.sha3 = readGroup(keys, spec, "sha3", kHashFunctions);
  spec.seeds = readGroup(keys, spec, "seeds", {"seeds_open", "seeds_next"});
  refuseLiftedScheme(keys);
  if (const auto ring = schemes.read(keys))
    fixRing(keys, *ring, spec);
  else
    readRing(keys, spec);
  spec.reduction = readReduction(keys, spec);
  checkRam(keys, spec);
  readConstants(keys, *settings, spec);
  if (keys.failed())
    return keys.error();
  if (llvm::Error error = readFunctions(keys, *settings, spec))
    return error;
  spec.files = keys.filesRead();
  exportMakers(spec);
  return spec;
}

} // namespace nttc
