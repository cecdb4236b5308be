// The whole compiler in one call.
#pragma once

#include "compiler/library/Library.h"

namespace nttc {

llvm::Expected<Library> compile(const Spec &spec);

} // namespace nttc
