// The whole compiler in one call.
#pragma once

#include "compiler/pipeline/Kernels.h"
#include "compiler/scheme/Scheme.h"

namespace nttc {

struct Library {
  Kernels kernels;
  std::optional<SchemePlan> scheme;
  /// Contents by path below the output folder.
  std::map<std::string, std::string> files;
};

llvm::Expected<Library> compile(const Spec &spec);

} // namespace nttc
