// The keys that define a spec's ring and its transform.
#pragma once

#include "compiler/spec/KeyReader.h"
#include "compiler/spec/Spec.h"

namespace nttc {

/// Fills in n, q, wrap, layers, root and order.
void readRing(KeyReader &keys, Spec &spec);

} // namespace nttc
