// Layers as the turns of one loop, which has the code of a single butterfly.
#pragma once

#include "compiler/ntt/LoopNest.h"

namespace nttc::ntt {

/// The bound that values keep from one layer of a looped group to the next.
Int steadyMax(Kernel kernel);

/// Runs `group` from `source` into `target`, which both name its result afterwards. If it `closes`
/// the transform, the result is scaled and within the kernel's bound.
void lowerLooped(Kernel kernel, const LayerGroup &group, bool closes, LoopNest &nest, View &source,
                 View &target);

} // namespace nttc::ntt
