#include "compiler/scheme/signature/Verifier.h"

#include "compiler/library/Names.h"
#include "compiler/scheme/Keccak.h"
#include "compiler/scheme/StackGuard.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace nttc {
namespace {

/// The frame of a public function, which holds its arguments twice without optimisation.
constexpr unsigned kStackOfRequest = 57;
/// A bound on the calls that are under way at once, outside a kernel.
constexpr unsigned kDeepestCalls = 10;
/// A transform's own stack is known only later.
constexpr unsigned kUsualKernelStackBytes = 32;
/// The C of runtime/signature as avr-gcc -Os builds it: what is shared, and one public function.
constexpr unsigned kInputFlashBytes = 480;
constexpr unsigned kEntryFlashBytes = 200;

unsigned stackOf(const PublicFunction &function) {
  return std::max(function.stackBytes + kUsualKernelStackBytes, function.stackBytesBesideKernels);
}

std::vector<PublicFunction> exported(const Spec &spec, const Verifier &verifier, bool pinsKey) {
  std::vector<PublicFunction> functions = publicFunctions(spec, verifier, pinsKey);
  std::erase_if(functions, [&](const PublicFunction &each) { return !spec.offers(each.name); });
  return functions;
}

llvm::Error checkKeyIsPinned(const Spec &spec, bool pinsKey) {
  if (pinsKey || !spec.exports || !offersPinned(spec))
    return llvm::Error::success();
  return inputError(spec.placeOf("exports"), "a pinned function is exported, and no key is pinned",
                    "add public_key = \"PATH\" under [scheme]");
}

unsigned leastRam(const Spec &spec, const Verifier &verifier, bool pinsKey) {
  unsigned least = ~0U;
  for (const PublicFunction &function : publicFunctions(spec, verifier, pinsKey))
    least = std::min(least, stackOf(function) + function.bufferBytes);
  return least;
}

/// Refuses a part on which nothing can run.
llvm::Error checkRam(const Spec &spec, const Verifier &verifier, bool pinsKey) {
  const unsigned least = leastRam(spec, verifier, pinsKey);
  if (least <= spec.device.ramBytes)
    return llvm::Error::success();
  const bool pinningHelps = leastRam(spec, verifier, true) <= spec.device.ramBytes;
  return inputError(spec.placeOf("mcu"),
                    llvm::formatv("{0} needs at least {1} bytes of RAM, and {2} has {3}",
                                  verifier.title, least, spec.device.name, spec.device.ramBytes),
                    pinningHelps ? "pin the key with public_key, or choose a larger part"
                                 : "choose a larger part");
}

unsigned runtimeFlashBytes(const Spec &spec, const Verifier &verifier, bool pinsKey) {
  const size_t functions = exported(spec, verifier, pinsKey).size();
  if (functions == 0)
    return 0;
  return (verifier.hasSmallSponge ? kSmallKeccakFlashBytes : kKeccakFlashBytes) + kInputFlashBytes +
         (functions * kEntryFlashBytes) + verifier.flashBytes +
         (takesKeys(spec) ? verifier.withKey.flashBytes : 0) +
         (pinsKey && offersPinned(spec) ? verifier.pinned.flashBytes : 0);
}

} // namespace

unsigned spongeStackBytes(bool isSmall) {
  // The figure of the fast one is for finishing, and for longer return addresses.
  constexpr unsigned kSpared = 13;
  return isSmall ? kSmallKeccakStackBytes : kKeccakStackBytes - kSpared;
}

bool takesKeys(const Spec &spec) { return spec.offers("verify") || spec.offers("verify_stream"); }

bool offersPinned(const Spec &spec) {
  return spec.offers("verify_pinned") || spec.offers("verify_pinned_stream");
}

std::vector<PublicFunction> publicFunctions(const Spec &spec, const Verifier &verifier,
                                            bool pinsKey) {
  std::vector<PublicFunction> functions;
  const unsigned entry = kStackOfRequest + (kDeepestCalls * (spec.device.pcBytes - 2));
  auto addBoth = [&](const std::string &name, const Verification &way, unsigned keyBytes) {
    PublicFunction function{.name = name,
                            .kernels = way.kernels,
                            .stackBytes = entry + way.stackAtKernels,
                            .stackBytesBesideKernels = entry + way.stackElsewhere,
                            .bufferBytes = verifier.sizes.at("SIGNATUREBYTES") + keyBytes,
                            .remedy = "list only the functions that fit in exports"};
    functions.push_back(function);
    function.name += "_stream";
    function.bufferBytes = 0;
    functions.push_back(function);
  };
  addBoth("verify", verifier.withKey, verifier.sizes.at("PUBLICKEYBYTES"));
  if (pinsKey)
    addBoth("verify_pinned", verifier.pinned, 0);
  return functions;
}

size_t chooseDesign(const Spec &spec, llvm::ArrayRef<Verifier> designs, bool pinsKey) {
  const unsigned ram = spec.device.ramBytes;
  const std::vector<PublicFunction> least = exported(spec, designs.back(), pinsKey);
  auto fits = [&](const Verifier &design) {
    return llvm::all_of(llvm::zip(exported(spec, design, pinsKey), least), [&](const auto &pair) {
      const auto &[function, smallest] = pair;
      // One that cannot run in any design has no say.
      const bool canRun = stackOf(smallest) + smallest.bufferBytes <= ram;
      const unsigned all = stackOf(function) + function.bufferBytes;
      if (spec.stackBudget)
        return stackOf(function) <= *spec.stackBudget && (!canRun || all <= ram);
      // The firmware keeps a share for itself and the message.
      return !canRun || all <= ram - (ram / (function.bufferBytes == 0 ? 5 : 20));
    });
  };
  return std::min<size_t>(llvm::find_if(designs, fits) - designs.begin(), designs.size() - 1);
}

llvm::Expected<SchemePlan> planVerifier(const Spec &spec, const Verifier &verifier,
                                        const std::optional<std::vector<uint8_t>> &pinnedKey) {
  const bool pinsKey = pinnedKey.has_value();
  if (llvm::Error error = checkKeyIsPinned(spec, pinsKey))
    return error;
  if (llvm::Error error = checkRam(spec, verifier, pinsKey))
    return error;

  SchemePlan plan;
  plan.title = verifier.title;
  plan.functions = publicFunctions(spec, verifier, pinsKey);
  plan.runtimeFlashBytes = runtimeFlashBytes(spec, verifier, pinsKey);
  plan.symbols = {"source", "sig_*"};
  plan.macros = {"ALGNAME", "ERROR_*", "SIG_H", "SIG_PARAMETERS_H"};
  plan.runtimeFiles = {"signature/sig.h", "signature/sig.c", "signature/sig_input.c"};
  addStackGuard(spec, plan);
  (verifier.hasSmallSponge ? addSmallKeccak : addKeccak)(spec, plan);

  std::vector<std::string> sizes;
  for (const auto &[name, bytes] : verifier.sizes) {
    plan.macros.push_back(name);
    sizes.push_back(llvm::formatv("#define {0} {1}", macroName(spec, name), bytes));
  }
  const Replacements values{
      {"@TITLE@", verifier.title},
      {"@SCHEME@", verifier.description},
      {"@SIZES@", llvm::join(sizes, "\n")},
      {"@SOURCE_STACK@", std::to_string(kSourceStackBytes)},
      {"@PINS@", pinsKey && offersPinned(spec) ? "1" : "0"},
      {"@AT_GUARD@", std::to_string(kStackOfRequest + spec.device.pcBytes - 2)},
      {"@BUFFER@", std::to_string(verifier.bufferBytes)},
      {"@PARAMETERS@", verifier.parameters}};
  plan.declarations = runtimeFile(spec, "signature/declarations.h.in", values);
  if (pinsKey)
    plan.declarations += runtimeFile(spec, "signature/pinned_declarations.h.in");
  plan.generatedFiles["src/nttc_name_sig_parameters.h"] =
      runtimeFile(spec, "signature/sig_parameters.h.in", values);

  plan.facts["runtime_flash_bytes"] = plan.runtimeFlashBytes;
  plan.facts["public_key_bytes"] = verifier.sizes.at("PUBLICKEYBYTES");
  plan.facts["signature_bytes"] = verifier.sizes.at("SIGNATUREBYTES");
  if (pinsKey)
    plan.facts["pinned_key"] = llvm::toHex(*pinnedKey, /*LowerCase=*/true);
  return plan;
}

} // namespace nttc
