// What a function that parses must also satisfy.
#pragma once

#include "compiler/language/Scope.h"

#include "llvm/ADT/ArrayRef.h"

namespace nttc {

/// Of an argument or the result. `function.chunk` is known.
llvm::Error checkStorage(const Function &function, const Storage &storage, const Place &place);

llvm::Error checkArgument(const Scope &scope, const Argument &argument);

llvm::Error checkChunk(const Scope &scope, unsigned chunk, const Place &place);

/// Checks the maps, that a chunked body has no transform, and that the result fits its storage,
/// which is written at `resultPlace`.
llvm::Error checkBody(const Scope &scope, const Function &function, const Place &resultPlace);

/// Checks that each prepared argument names one of `functions` that makes a prepared factor.
llvm::Error checkMakers(llvm::ArrayRef<Function> functions);

} // namespace nttc
