// What a scheme adds to a library.
#pragma once

#include "compiler/language/Function.h"

#include "llvm/Support/JSON.h"

#include <functional>

namespace nttc {

/// A function in C that a scheme offers. `exports` chooses among them.
struct PublicFunction {
  /// Without the library's prefix, as every name here.
  std::string name;
  /// Every kernel that it can reach: the scheme's, and the ring's such as "ntt".
  std::vector<std::string> kernels;
  /// The most stack that is in use when it calls a kernel, with its return address.
  unsigned stackBytes = 0;
  /// The most that it takes elsewhere, if that can be more than with its deepest kernel.
  unsigned stackBytesBesideKernels = 0;
  /// What its caller must hold in RAM.
  unsigned bufferBytes = 0;
  /// For the note on a part that it does not fit: what it does, and how to need less. Optional.
  std::string activity;
  std::string remedy;
};

/// A preprocessor condition under which the library would not work, and why.
struct Refusal {
  std::string condition;
  /// Follows "this part".
  std::string reason;
};

/// In all of this text, and in the files under runtime/, `NTTC_NAME` stands for the library's name
/// in upper case and `nttc_name` for the name as written.
struct SchemePlan {
  /// As a library's listing names it: "ML-KEM-768".
  std::string title;
  /// All of them, exported or not. NAME_kernels.h declares those that are generated.
  std::vector<Function> kernels;
  std::vector<PublicFunction> functions;
  /// What the runtime takes beside the kernels, for the functions that the spec exports.
  unsigned runtimeFlashBytes = 0;
  /// About how often a call runs each kernel, if not once. Where flash is short, it goes to those.
  std::map<std::string, unsigned> runs;
  /// Whether it is too large to leave the application half of a small part, as libraries try to.
  bool fillsFlash = false;
  /// Without a budget, kernels are kept so small that the library leaves half of the part's flash.
  /// This much of the library does not count towards its half.
  unsigned sparedFlashBytes = 0;
  /// Optional: the plan to try if this one needs so many bytes more flash than there are.
  std::function<llvm::Expected<SchemePlan>(unsigned missingBytes)> leaner;

  /// Its other names for the linker and in public headers, which a spec's function may not take.
  /// A name that ends in `*` stands for all that begin so.
  std::vector<std::string> symbols;
  /// Likewise after `NTTC_NAME_`. A macro that is not listed gives way to such a function.
  std::vector<std::string> macros;

  /// Paths below runtime/, such as "keccak/keccak.S", which is written as src/NAME_keccak.S.
  std::vector<std::string> runtimeFiles;
  /// Further files by path below the output folder: parameters, tables, examples.
  std::map<std::string, std::string> generatedFiles;
  /// Sizes, prototypes and warnings for NAME.h.
  std::string declarations;
  /// Parts that lack a peripheral which it needs. The conditions see <avr/io.h>.
  std::vector<Refusal> refusals;

  /// Lines that `nttc build` prints, such as the failure rate.
  std::vector<std::string> notes;
  /// Sizes and computed figures, for `nttc check` and Python.
  llvm::json::Object facts;
};

} // namespace nttc
