// The files under runtime/, and how they become those of one library.
#pragma once

#include "compiler/spec/Spec.h"

#include <string_view>

namespace nttc {

/// Contents by path.
using Files = std::map<std::string, std::string>;
using Replacements = std::map<std::string, std::string>;

/// By path below runtime/. The build generates the definition.
const std::map<std::string_view, std::string_view> &embeddedRuntime();

/// Puts the library's name for `nttc_name` and `NTTC_NAME`, and makes the further replacements.
/// What it puts in is not searched again.
std::string instantiate(const Spec &spec, llvm::StringRef text, Replacements further = {});

/// The instantiated file at `path` below runtime/, which must exist. Lines between
/// `@IF_EXPORTED a b@` and `@END@` are kept only if the library offers one of those functions.
std::string runtimeFile(const Spec &spec, llvm::StringRef path, const Replacements &further = {});

} // namespace nttc
