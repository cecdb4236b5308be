// The polynomials modulo which a lifted ring's products can be computed.
#pragma once

#include "dialects/ntt/Wrap.h"

#include <compare>
#include <vector>

namespace nttc {

/// A ring without its q.
struct Shape {
  unsigned n = 0;
  Wrap wrap = Wrap::Cyclic;

  auto operator<=>(const Shape &) const = default;
};

/// A ring's own shape, and then cyclic ones that are too long for its products to wrap around.
std::vector<Shape> shapesFor(unsigned n, Wrap wrap);

/// The sizes of the blocks that steps can cut it into: modulo `prime`, or modulo any if it is zero.
std::vector<unsigned> blockSizesOf(Shape shape, int64_t prime = 0);

} // namespace nttc
