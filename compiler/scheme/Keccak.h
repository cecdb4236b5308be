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

/// The same two for the small sponge, whose permutation takes two and a half times as long.
constexpr unsigned kSmallKeccakFlashBytes = 720;
constexpr unsigned kSmallKeccakStackBytes = 140;
/// sizeof(NAME_sponge).
constexpr unsigned kSpongeBytes = 209;
/// What the stack macros leave for the hook.
constexpr unsigned kHookStackBytes = 128;

/// Each adds a sponge's files, and the hook's. A library takes one of the two.
void addKeccak(const Spec &spec, SchemePlan &plan);
void addSmallKeccak(const Spec &spec, SchemePlan &plan);

/// Adds the nttcHook that does nothing, which the firmware may replace.
void addHook(const Spec &spec, SchemePlan &plan);

} // namespace nttc
