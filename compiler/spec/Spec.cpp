#include "compiler/spec/Spec.h"

#include "compiler/spec/KeyReader.h"
#include "compiler/spec/RingKeys.h"
#include "compiler/spec/StrategyNames.h"
#include "compiler/spec/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nttc {
namespace {

using llvm::formatv;

constexpr unsigned kLargestBudget = 1U << 30;

constexpr auto kCommonKeys = std::to_array<llvm::StringRef>(
    {"name", "n", "q", "reduction", "layout", "mcu", "wrap", "layers", "root", "order", "output",
     "optimize", "tables", "self_test", "budget.flash", "budget.stack", "scheme.kind"});
constexpr auto kRingLweKeys = std::to_array<llvm::StringRef>(
    {"scheme.s", "scheme.sigma", "scheme.sampler", "scheme.precision", "scheme.prng",
     "scheme.drop_bits", "scheme.redundancy", "scheme.a_seed"});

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

Device readDevice(KeyReader &keys) {
  std::string name = llvm::StringRef(keys.text("mcu").value_or("atmega1284p")).trim().lower();
  const Device *device = findDevice(name);
  constexpr llvm::StringRef kRemedy =
      "name an ATmega, XMEGA, megaAVR 0, AVR Dx or tinyAVR 0, 1 or 2 part that multiplies, as "
      "-mmcu does: atmega328p, atxmega128a1, attiny1614";
  if (device == nullptr) {
    std::vector<llvm::StringRef> names;
    for (const Device &known : allDevices())
      names.push_back(known.name);
    keys.fail("mcu", "unknown part " + quote(name), didYouMean(name, names) + kRemedy);
    return {};
  }
  if (!device->hasMultiplier)
    keys.fail("mcu", name + " has no hardware multiplier, which the kernels need", kRemedy);
  return *device;
}

std::string readReduction(KeyReader &keys, const Spec &spec) {
  std::vector<llvm::StringRef> names{"auto"};
  std::vector<llvm::StringRef> applicable{"auto"};
  for (const StrategyName &strategy : strategyNames()) {
    names.push_back(strategy.name);
    if (spec.coeffBits() <= strategy.maxBits)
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

double readNoiseWidth(KeyReader &keys) {
  std::optional<double> s = keys.positiveReal("scheme.s");
  std::optional<double> sigma = keys.positiveReal("scheme.sigma");
  if (s && sigma)
    keys.fail("scheme.sigma", "the scheme gives both s and sigma",
              "keep one: s = sigma * sqrt(2 pi)");
  if (!s && !sigma)
    keys.fail("scheme.kind", "ring-lwe needs the width of its noise",
              "add s or sigma under [scheme], as in s = 11.31");
  return s.value_or(sigma.value_or(0) * std::sqrt(2 * std::numbers::pi));
}

SchemeSpec readScheme(KeyReader &keys) {
  const std::vector<llvm::StringRef> kinds{"ring-lwe", "ml-kem-512", "ml-kem-768", "ml-kem-1024"};
  if (!keys.has("scheme.kind"))
    keys.fail("scheme", "the scheme does not give its kind",
              "add kind under [scheme]: " + listChoices(kinds));
  SchemeSpec scheme;
  scheme.kind = static_cast<SchemeSpec::Kind>(keys.choice("scheme.kind", kinds));
  if (scheme.kind != SchemeSpec::Kind::RingLwe) {
    for (llvm::StringRef key : kRingLweKeys)
      if (keys.has(key.str()))
        keys.fail(key.str(), key + " is for ring-lwe alone", "leave it out: FIPS 203 fixes ML-KEM");
    return scheme;
  }
  scheme.s = readNoiseWidth(keys);
  scheme.sampler = static_cast<SchemeSpec::Sampler>(
      keys.choice("scheme.sampler", {"cdt", "knuth-yao", "binomial"}));
  scheme.prng =
      static_cast<SchemeSpec::Prng>(keys.choice("scheme.prng", {"aes128", "aes256", "aes128-hw"}));
  scheme.precision = keys.integerIn("scheme.precision", 1, 256).value_or(scheme.precision);
  scheme.dropBits = keys.integerIn("scheme.drop_bits", 0, 30).value_or(scheme.dropBits);
  scheme.redundancy = keys.integerIn("scheme.redundancy", 1, 2).value_or(scheme.redundancy);
  scheme.aSeed = keys.text("scheme.a_seed").value_or(scheme.aSeed);
  return scheme;
}

void checkRam(KeyReader &keys, const Spec &spec) {
  if (spec.polyBytes() <= spec.device.ramBytes)
    return;
  Spec packed = spec;
  packed.layout = Layout::Packed;
  std::string remedy = "choose a part with more RAM or a smaller n";
  if (packed.polyBytes() < spec.device.ramBytes)
    remedy += formatv(", or layout = \"packed\", which takes {0} bytes", packed.polyBytes());
  keys.fail(keys.has("mcu") ? "mcu" : "n",
            formatv("a polynomial takes {0} bytes, and {1} has {2} bytes of RAM", spec.polyBytes(),
                    spec.device.name, spec.device.ramBytes),
            remedy);
}

llvm::Error readFunctions(KeyReader &keys, const Settings &settings, Spec &spec) {
  constexpr size_t kMostFunctions = 64;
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
    llvm::Expected<Function> function = parseFunction(spec, name, setting.text, setting.textPlace);
    if (!function)
      return function.takeError();
    spec.functions.push_back(std::move(*function));
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Spec> readSpec(llvm::StringRef bytes, llvm::StringRef fileName,
                              llvm::ArrayRef<std::string> overrides) {
  llvm::Expected<Settings> settings = readSettings(bytes, fileName, overrides);
  if (!settings)
    return settings.takeError();
  Spec spec;
  for (const auto &[key, setting] : *settings)
    spec.places[key] = setting.valuePlace;
  spec.places[""] = {fileName.str()};

  KeyReader keys(*settings, spec.placeOf(""));
  keys.allowOnly(llvm::to_vector(llvm::concat<const llvm::StringRef>(kCommonKeys, kRingLweKeys)));
  spec.name = readName(keys, fileName);
  spec.device = readDevice(keys);
  spec.layout = static_cast<Layout>(keys.choice("layout", kLayoutNames));
  spec.lazyOutput = keys.choice("output", {"canonical", "lazy"}) != 0;
  spec.optimizeSize = keys.choice("optimize", {"speed", "size"}) != 0;
  spec.farTables = keys.choice("tables", {"near", "far"}) != 0;
  spec.selfTest = keys.choice("self_test", {"false", "true"}) != 0;
  spec.flashBudget = keys.integerIn("budget.flash", 1, kLargestBudget);
  spec.stackBudget = keys.integerIn("budget.stack", 1, kLargestBudget);
  if (keys.hasTable("scheme"))
    spec.scheme = readScheme(keys);
  readRing(keys, spec);
  spec.reduction = readReduction(keys, spec);
  checkRam(keys, spec);
  if (keys.failed())
    return keys.error();
  if (llvm::Error error = readFunctions(keys, *settings, spec))
    return error;
  return spec;
}

} // namespace nttc
