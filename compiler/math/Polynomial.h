// A ring's modulus, and products by their definition.
#pragma once

#include "dialects/ntt/Wrap.h"

#include <string>
#include <vector>

namespace nttc {

/// As in "x^256 + 1".
std::string modulusText(unsigned n, Wrap wrap);

/// The product of two polynomials of n residues.
std::vector<int64_t> multiplyInRing(const std::vector<int64_t> &a, const std::vector<int64_t> &b,
                                    int64_t q, Wrap wrap);

} // namespace nttc
