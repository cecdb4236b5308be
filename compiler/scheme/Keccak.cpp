#include "compiler/scheme/Keccak.h"

namespace nttc {

void addKeccak(const Spec &spec, SchemePlan &plan) {
  addHook(spec, plan);
  plan.runtimeFiles.insert(plan.runtimeFiles.end(),
                           {"keccak/keccak.h", "keccak/keccak_f1600.S", "keccak/keccak_sponge.S"});
  plan.symbols.insert(plan.symbols.end(), {"sponge", "keccak_start", "keccak_absorb",
                                           "keccak_finish", "keccak_squeeze"});
}

void addHook(const Spec &spec, SchemePlan &plan) {
  plan.runtimeFiles.insert(plan.runtimeFiles.end(), {"common/macros.h", "common/hook.S"});
}

} // namespace nttc
