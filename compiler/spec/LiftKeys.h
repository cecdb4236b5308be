// The key `lift`, and what it means for the ring's other keys.
#pragma once

#include "compiler/spec/KeyReader.h"
#include "compiler/spec/Spec.h"

namespace nttc {

/// Whether the spec asks for a lifted ring.
bool asksToLift(KeyReader &keys);

void refuseLiftedScheme(KeyReader &keys);

/// Reads q and the primes, once n and `wrap` are known.
void readLiftedRing(KeyReader &keys, Spec &spec);

} // namespace nttc
