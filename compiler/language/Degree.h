// The prefix degree(d), with which a function works in a smaller ring than the spec's.
#pragma once

#include "compiler/language/Cursor.h"

namespace nttc {

/// If the function opens with it, `scope` becomes that of the smaller ring.
void parseDegree(Scope &scope, Cursor &cursor, Function &function);

/// Refuses the storages whose size follows the spec's n.
llvm::Error checkSmallerRing(const Function &function);

} // namespace nttc
