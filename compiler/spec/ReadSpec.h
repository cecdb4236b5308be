// From text to a checked spec.
#pragma once

#include "compiler/spec/SchemeKeys.h"

namespace nttc {

/// Reads `mcu`. Errors go to the reader.
using PartReader = llvm::function_ref<Part(KeyReader &keys)>;

/// `overrides` are "key=value", as `--set` takes them.
/// `decode` has made `text`, and is applied to the files that it names.
llvm::Expected<Spec> readSpec(llvm::StringRef text, llvm::StringRef fileName,
                              llvm::ArrayRef<std::string> overrides, const SchemeReader &schemes,
                              PartReader readPart, TextDecoder decode);

} // namespace nttc
