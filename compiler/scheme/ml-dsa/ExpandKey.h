// The work on a pinned key that the device is spared.
#pragma once

#include "compiler/math/Transform.h"
#include "compiler/scheme/ml-dsa/Parameters.h"

namespace nttc::dsa {

/// tr, then for each row and each piece of it, the values of A and of NTT(256 t1).
std::vector<uint8_t> expandKey(const ParameterSet &set, const Transform &transform,
                               llvm::ArrayRef<uint8_t> key);

} // namespace nttc::dsa
