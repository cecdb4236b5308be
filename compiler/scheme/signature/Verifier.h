// What the schemes that verify signatures share: their four functions, and runtime/signature.
#pragma once

#include "compiler/library/Runtime.h"
#include "compiler/scheme/Scheme.h"

namespace nttc {

/// The stack that the macros leave for a source.
constexpr unsigned kSourceStackBytes = 32;

/// With the frame of nttc_name_sig_read.
constexpr unsigned kReadStackBytes = kSourceStackBytes + 21;

/// The stack of absorbing or squeezing.
unsigned spongeStackBytes(bool isSmall);

/// Verification with one kind of key, from memory or from sources. Stack is counted from the call
/// of the scheme's own function, with the most that a supported compiler adds at any level, and
/// with return addresses of two bytes.
struct Verification {
  std::vector<std::string> kernels;
  /// In use when it calls a kernel, and at its deepest elsewhere.
  unsigned stackAtKernels = 0;
  unsigned stackElsewhere = 0;
  /// Of the C and the tables that it alone needs.
  unsigned flashBytes = 0;
};

struct Verifier {
  std::string title;
  /// Opens the header's comment.
  std::string description;
  /// The header's macros, after NAME_. They include PUBLICKEYBYTES and SIGNATUREBYTES.
  std::map<std::string, unsigned> sizes;
  /// SIG_BUFFER_BYTES, and the rest of NAME_sig_parameters.h.
  unsigned bufferBytes = 0;
  std::string parameters;
  bool hasSmallSponge = false;
  /// Of the C that both kinds of key need.
  unsigned flashBytes = 0;
  Verification withKey;
  Verification pinned;
};

/// Whether the library offers a function that takes a key, and one with a pinned key.
bool takesKeys(const Spec &spec);
bool offersPinned(const Spec &spec);

/// The public functions, exported or not. Two of them exist only if `pinsKey`.
std::vector<PublicFunction> publicFunctions(const Spec &spec, const Verifier &verifier,
                                            bool pinsKey);

/// The first of `designs` with which the exported functions fit the spec's stack budget or else its
/// part, or else the last. They go from the fastest to the one with the least stack.
size_t chooseDesign(const Spec &spec, llvm::ArrayRef<Verifier> designs, bool pinsKey);

/// All of a plan but the scheme's kernels and its own files.
llvm::Expected<SchemePlan> planVerifier(const Spec &spec, const Verifier &verifier,
                                        const std::optional<std::vector<uint8_t>> &pinnedKey);

} // namespace nttc
