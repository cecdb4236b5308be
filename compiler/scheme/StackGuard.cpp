#include "compiler/scheme/StackGuard.h"

#include "compiler/library/Runtime.h"

namespace nttc {

void addStackGuard(const Spec &spec, SchemePlan &plan) {
  plan.runtimeFiles.emplace_back("common/stack.S");
  plan.generatedFiles["src/nttc_name_stack.h"] =
      runtimeFile(spec, "common/stack.h.in", {{"@AT_GUARD@", std::to_string(kStackAtGuard)}});
  plan.symbols.insert(plan.symbols.end(), {"stack_is_short", "stack_refuse"});
}

} // namespace nttc
