#include "compiler/scheme/Scheme.h"

namespace nttc {

llvm::Expected<SchemePlan> planRingLwe(const Spec &spec) {
  return inputError(spec.placeOf("scheme.kind"), "this build has no ring-lwe", "update nttc");
}

} // namespace nttc
