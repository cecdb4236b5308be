// What stands before and after a function's body: its chunk, its arguments and its result.
#pragma once

#include "compiler/language/Cursor.h"

namespace nttc {

/// Up to and with the arrow.
void parseArguments(const Scope &scope, Cursor &cursor, Function &function);

/// `as` and what follows it, if it is there.
void parseResult(const Scope &scope, Cursor &cursor, Function &function);

} // namespace nttc
