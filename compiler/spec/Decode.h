// From the bytes of a file, as an editor saved them, to text that is safe to parse as TOML.
#pragma once

#include "compiler/input/InputError.h"

namespace nttc {

/// UTF-8 with line feeds and without comments. Lines and columns keep their numbers.
llvm::Expected<std::string> decodeSpec(llvm::StringRef bytes, llvm::StringRef fileName);

} // namespace nttc
