// What `nttc build` says about a library that it could generate, but that may disappoint.
#pragma once

#include "compiler/library/Library.h"

namespace nttc {

/// Each exported function that does not fit the part's RAM, and by how much.
std::vector<std::string> noteMemory(const Spec &spec, const Library &library);

/// Keys that have no effect.
std::vector<std::string> noteIdleKeys(const Spec &spec);

/// Says so if a whole product is slower than with `canonical`, the same ring's kernels without
/// lazy output.
std::optional<std::string> noteLazyOutput(const Kernels &lazy, const Kernels &canonical);

/// The longest kernel that a scheme calls, if its calls of the hook are then too far apart.
const KernelReport *kernelThatDelaysHook(const Library &library);
std::vector<std::string> noteDelayedHook(const Spec &spec, const Library &library);

} // namespace nttc
