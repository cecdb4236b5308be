#include "compiler/math/Transform.h"

#include "compiler/math/Modular.h"

#include <algorithm>

namespace nttc {

Transform::Transform(unsigned n, int64_t q, int64_t root, unsigned layers, bool cyclic,
                     bool natural)
    : n(n), q(q), root(root), order(orderFor(layers, cyclic)), natural(natural),
      blockExponents{cyclic ? 0 : order / 2} {
  for (unsigned layer = 0; layer < layers; ++layer) {
    const Step &step = steps.emplace_back(Step{2, std::move(blockExponents)});
    blockExponents.clear();
    for (unsigned exponent : step.exponents)
      for (unsigned way = 0; way < step.ways; ++way)
        blockExponents.push_back((exponent + way * order) / step.ways);
  }
  if (natural)
    std::ranges::sort(blockExponents);
}

int64_t Transform::twiddle(unsigned step, unsigned part) const {
  return powMod(root, steps[step].exponents[part] / steps[step].ways, q);
}

int64_t Transform::inverseTwiddle(unsigned step, unsigned part) const {
  return powMod(root, order - steps[step].exponents[part] / steps[step].ways, q);
}

int64_t Transform::inverseScale() const { return invMod(blockCount(), q); }

int64_t Transform::blockConstant(unsigned block) const {
  return powMod(root, blockExponents[block], q);
}

std::string Transform::exponentFormula() const {
  std::string position = natural ? "i" : "p(i)";
  return order == blockCount() ? position : "(2 " + position + " + 1)";
}

std::vector<int64_t> Transform::apply(const std::vector<int64_t> &coefficients) const {
  std::vector<int64_t> result(n);
  for (unsigned block = 0; block < blockCount(); ++block) {
    int64_t constant = blockConstant(block);
    for (size_t index = coefficients.size(); index-- > 0;) {
      int64_t &value = result[block * blockSize() + index % blockSize()];
      value = (value * constant + coefficients[index]) % q;
    }
  }
  return result;
}

} // namespace nttc
