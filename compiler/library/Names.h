// The names that a library brings into a firmware, and what they could clash with.
#pragma once

#include "compiler/library/Library.h"

namespace nttc {

/// NAME_suffix, for a function or a type and for a macro.
std::string symbolName(const Spec &spec, llvm::StringRef suffix);
std::string macroName(const Spec &spec, const llvm::Twine &suffix);

/// Refuses a function whose symbol the library, C or <stdint.h> has.
llvm::Error checkSymbols(const Spec &spec, const Library &library);

/// NAME_FUNCTION_STACK_BYTES, with `_` appended for as long as that means something else.
std::string stackMacro(const Spec &spec, llvm::StringRef function);

/// The header that an Arduino sketch includes: NAME.h, unless Arduino has one of that name.
std::string sketchHeader(const Spec &spec);

/// Notes on names that build, but not together with some header or language.
std::vector<std::string> noteClashes(const Spec &spec, const Library &library);

/// `void NAME_f(NAME_poly *r, ...);`, below its definition in a comment.
std::string declareKernel(const Spec &spec, const Function &kernel);

/// The type of the factor that `maker` prepares. Empty if it prepares none, or is not generated.
std::string declarePrepared(const Spec &spec, const Library &library, const Function &maker);

} // namespace nttc
