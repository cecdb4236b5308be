#include "compiler/scheme/Hashes.h"

#include "compiler/library/Runtime.h"
#include "compiler/scheme/Keccak.h"
#include "compiler/spec/ReadSpec.h"

namespace nttc {
namespace {

/// sizeof(NAME_sha3).
constexpr unsigned kHashStateBytes = 210;
/// The most that a supported compiler takes at any level, for one function's own frames.
constexpr unsigned kFrameBytes = 36;
/// runtime/keccak/sha3.c as avr-gcc -Os builds it, with the wipes.
constexpr unsigned kOwnFlashBytes = 360;

} // namespace

SchemePlan planHashes(const Spec &spec, const SchemePlan *scheme) {
  SchemePlan plan;
  for (llvm::StringRef name : kHashFunctions) {
    const bool permutes = name == "sha3_absorb" || name == "sha3_squeeze";
    plan.functions.push_back({.name = name.str(),
                              .stackBytes = kFrameBytes + (permutes ? kKeccakStackBytes : 0),
                              .bufferBytes = kHashStateBytes});
  }
  plan.symbols = {"sha3", "secret_*", "declassify"};
  plan.runtimeFiles = {"common/secret.h", "common/secret.S", "keccak/sha3.c"};
  plan.runtimeFlashBytes = kOwnFlashBytes;
  if (scheme == nullptr || !llvm::is_contained(scheme->symbols, "sponge")) {
    addKeccak(spec, plan);
    plan.runtimeFlashBytes += kKeccakFlashBytes;
  }
  plan.declarations = runtimeFile(spec, "keccak/sha3_declarations.h.in",
                                  {{"@BYTES@", std::to_string(kHashStateBytes)}});
  return plan;
}

} // namespace nttc
