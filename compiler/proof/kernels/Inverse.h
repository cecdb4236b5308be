// The inverse of a block, by formulas that need no case distinction.
#pragma once

#include "compiler/proof/algebra/Residues.h"

namespace nttc::proof {

/// 1 / block modulo x^size - constant, or zeros if there is none. q is a prime, and no less than
/// the odd factor of the size.
std::vector<Residue> invertBlock(const std::vector<Residue> &block, uint32_t constant,
                                 Residues &residues);

} // namespace nttc::proof
