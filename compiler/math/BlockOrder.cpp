#include "compiler/math/BlockOrder.h"

#include "compiler/math/Modular.h"

#include <map>

namespace nttc {
namespace {

bool dividesModulus(int64_t constant, unsigned blocks, int64_t q, Wrap wrap) {
  if (wrap != Wrap::Trinomial)
    return powMod(constant, blocks, q) == (wrap == Wrap::Cyclic ? 1 : q - 1);
  int64_t half = powMod(constant, blocks / 2, q);
  return residue(half * half - half + 1, q) == 0;
}

} // namespace

std::variant<std::vector<unsigned>, Misfit> stepsOfOrder(const std::vector<int64_t> &constants,
                                                         int64_t q, Wrap wrap) {
  const auto blocks = static_cast<unsigned>(constants.size());
  // The blocks of the largest part that has a binomial for its modulus.
  const unsigned most = wrap == Wrap::Trinomial ? blocks / 2 : blocks;
  // How many blocks come from one part, from the last step up, as far as the list has shown it.
  std::vector<unsigned> sizes{1};
  std::map<int64_t, unsigned> seen;
  for (unsigned block = 0; block < blocks; ++block) {
    if (!dividesModulus(constants[block], blocks, q, wrap))
      return Misfit{Misfit::Kind::NoFactor, block};
    if (auto [earlier, isNew] = seen.emplace(constants[block], block); !isNew)
      return Misfit{Misfit::Kind::Repeated, block, earlier->second};
    auto sharesPart = [&](unsigned size) {
      return powMod(constants[block], size, q) == powMod(constants[block - block % size], size, q);
    };
    if (block == sizes.back() && block < most) {
      for (unsigned ways : {2U, 3U})
        if (sizes.back() == block && most % (ways * block) == 0 && sharesPart(ways * block))
          sizes.push_back(ways * block);
      if (sizes.back() == block)
        return Misfit{Misfit::Kind::Parted, block, 0};
    }
    for (unsigned size : sizes)
      if (!sharesPart(size))
        return Misfit{Misfit::Kind::Parted, block, block - block % size};
  }
  if (wrap == Wrap::Trinomial)
    sizes.push_back(blocks);
  std::vector<unsigned> steps;
  for (size_t level = sizes.size() - 1; level > 0; --level)
    steps.push_back(sizes[level] / sizes[level - 1]);
  return steps;
}

} // namespace nttc
