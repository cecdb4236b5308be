// Taking a polynomial modulo its ring's.
#pragma once

#include "compiler/proof/algebra/Residues.h"
#include "dialects/ntt/Ntt.h"

namespace nttc::proof {

/// The n coefficients that are left of any number of them.
std::vector<Residue> fold(std::vector<Residue> coefficients, ntt::RingAttr ring,
                          const Residues &residues);

} // namespace nttc::proof
