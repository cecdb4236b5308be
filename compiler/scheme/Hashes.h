// What `sha3 = true` adds to any library.
#pragma once

#include "compiler/library/SchemePlan.h"
#include "compiler/spec/Spec.h"

namespace nttc {

/// `scheme` is the plan whose files the library also has, if any. They share one sponge.
SchemePlan planHashes(const Spec &spec, const SchemePlan *scheme);

} // namespace nttc
