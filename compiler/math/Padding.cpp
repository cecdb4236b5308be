#include "compiler/math/Padding.h"

#include "compiler/math/Transform.h"

#include <algorithm>
#include <bit>

namespace nttc {

std::vector<Shape> shapesFor(unsigned n, Wrap wrap) {
  // Lengths may be this many percent above the shortest, which takes in the next 3 times 2^k.
  constexpr unsigned kSlack = 35;
  std::vector<Shape> shapes{{n, wrap}};
  for (unsigned length = 2 * n; 100 * length <= (100 + kSlack) * 2 * n; length += 2) {
    // Steps of three are slow, so there is at most one.
    auto hasFewThrees = [&](unsigned block) {
      unsigned blocks = length / block;
      return blocks % 2 == 0 && std::has_single_bit(blocks % 3 == 0 ? blocks / 3 : blocks);
    };
    if (std::ranges::any_of(blockSizesOf({length}), hasFewThrees))
      shapes.push_back({length});
  }
  return shapes;
}

std::vector<unsigned> blockSizesOf(Shape shape, int64_t prime) {
  std::vector<unsigned> sizes;
  for (unsigned block = 1; block <= kLargestBlock && block < shape.n; ++block)
    if (shape.n % block == 0 && (prime == 0 ? stepsFor(shape.n, shape.wrap, block)
                                            : stepsFor(shape.n, prime, shape.wrap, block)))
      sizes.push_back(block);
  return sizes;
}

} // namespace nttc
