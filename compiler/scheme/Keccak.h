// The sponge of runtime/keccak, and the firmware's hook, which it calls.
#pragma once

#include "compiler/library/SchemePlan.h"
#include "compiler/spec/Spec.h"

namespace nttc {

/// The sponge's flash, on any part.
constexpr unsigned kKeccakFlashBytes = 3800;
/// The most stack that a call of the sponge takes, with return addresses of three bytes. That
/// covers a hook of up to 128 bytes.
constexpr unsigned kKeccakStackBytes = 254;

/// Adds the sponge's files, and the hook's.
void addKeccak(const Spec &spec, SchemePlan &plan);

/// Adds the nttcHook that does nothing, which the firmware may replace.
void addHook(const Spec &spec, SchemePlan &plan);

} // namespace nttc
