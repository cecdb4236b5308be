// Which functions a library offers, which kernels they need, and how much memory they take.
#pragma once

#include "compiler/library/Library.h"

namespace nttc {

/// Whether a kernel's one argument is also its result, as with NAME_ntt.
bool worksInPlace(const Function &kernel);

/// Fills in `library.exports` and `library.definitions`. Refuses a name that is no function.
llvm::Error chooseExports(const Spec &spec, Library &library);

/// Adds up the arguments of each exported kernel, once the kernels are compiled.
void countBuffers(const Spec &spec, Library &library);

KernelRequest requestKernels(const Spec &spec, const Library &library);

/// Null for a kernel that was not generated.
const KernelReport *findReport(const Kernels &kernels, llvm::StringRef name);

/// The most stack that one of the named kernels takes.
unsigned deepestStack(const Kernels &kernels, llvm::ArrayRef<std::string> names);

} // namespace nttc
