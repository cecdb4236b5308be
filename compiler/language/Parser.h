// The one language of a spec's [functions] and of schemes' kernels. docs/functions.md defines it.
#pragma once

#include "compiler/language/Scope.h"

namespace nttc {

/// Parses and checks "chunk(32) (a: ntt words local, t: ntt bits(12)) -> a * t as lazy".
/// `place` is that of the text's first character.
llvm::Expected<Function> parseFunction(const Scope &scope, llvm::StringRef name,
                                       llvm::StringRef text, const Place &place);

} // namespace nttc
