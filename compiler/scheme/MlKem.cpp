#include "compiler/scheme/Scheme.h"

namespace nttc {

llvm::Expected<SchemePlan> planMlKem(const Spec &spec) {
  return inputError(spec.placeOf("scheme.kind"), "this build has no ML-KEM", "update nttc");
}

} // namespace nttc
