// The table [constants]: polynomials that a spec's functions can name.
#pragma once

#include "compiler/spec/KeyReader.h"
#include "compiler/spec/Spec.h"

namespace nttc {

/// The ring is known.
void readConstants(KeyReader &keys, const Settings &settings, Spec &spec);

} // namespace nttc
