#include "compiler/pipeline/Kernels.h"

namespace nttc {

llvm::Expected<Kernels> compileKernels(const Spec &spec, const KernelRequest &) {
  return inputError(spec.placeOf(""), "this build has no kernel pipeline", "update nttc");
}

} // namespace nttc
