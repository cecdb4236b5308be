// The files of a generated library.
#pragma once

#include "compiler/library/Library.h"

namespace nttc {

/// NAME.h.
std::string writeHeader(const Spec &spec, const Library &library);

/// Whether the library has C of its own: a scheme or the self-test.
bool hasRuntime(const Spec &spec);

/// NAME_kernels.h, through which that C sees NAME.h and the kernels that are not exported.
std::string writeKernelsHeader(const Spec &spec, const Library &library);

/// NAME.S: a guard against parts that it would not work on, then the kernels.
std::string writeAssembly(const Spec &spec, const Library &library);

/// NAME_self_test.c, with answers that come from the transform's definition.
std::string writeSelfTest(const Spec &spec);

/// What a scheme adds.
Files writeSchemeFiles(const Spec &spec, const SchemePlan &plan);

/// What Make, CMake, Arduino and PlatformIO need to build the library's files, and the examples.
Files writeBuildFiles(const Spec &spec, const Library &library);

} // namespace nttc
