// Finds the steps that leave a transform's blocks in a given order.
#pragma once

#include "dialects/ntt/Wrap.h"

#include <variant>
#include <vector>

namespace nttc {

/// The first block that no transform in place can leave where it stands.
struct Misfit {
  enum class Kind : uint8_t {
    NoFactor, ///< Its modulus does not divide the ring's.
    Repeated, ///< It is block `other` again.
    Parted,   ///< It does not come from one part with the blocks from `other` up to it.
  };
  Kind kind;
  unsigned block;
  unsigned other = 0;
};

/// The ways of each step, where block i is the remainder modulo x^b - constants[i]. There are at
/// least two blocks, an even number for a trinomial.
std::variant<std::vector<unsigned>, Misfit> stepsOfOrder(const std::vector<int64_t> &constants,
                                                         int64_t q, Wrap wrap);

} // namespace nttc
