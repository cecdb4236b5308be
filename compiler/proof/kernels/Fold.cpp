#include "compiler/proof/kernels/Fold.h"

namespace nttc::proof {

/// What x^n is: degrees with their signs.
static llvm::SmallVector<std::pair<unsigned, int>, 2> wrapOf(ntt::RingAttr ring) {
  switch (ring.getWrap()) {
  case Wrap::Negacyclic:
    return {{0, -1}};
  case Wrap::Cyclic:
    return {{0, 1}};
  case Wrap::Trinomial:
    return {{ring.getN() / 2, 1}, {0, -1}};
  case Wrap::NtruPrime:
    return {{1, 1}, {0, 1}};
  }
  llvm_unreachable("every wrap is handled");
}

std::vector<Residue> fold(std::vector<Residue> coefficients, ntt::RingAttr ring,
                          const Residues &residues) {
  for (size_t top = coefficients.size(); top-- > ring.getN();) {
    for (auto [degree, sign] : wrapOf(ring)) {
      Residue &lower = coefficients[top - ring.getN() + degree];
      lower = sign > 0 ? residues.add(lower, coefficients[top])
                       : residues.subtract(lower, coefficients[top]);
    }
  }
  coefficients.resize(ring.getN());
  return coefficients;
}

} // namespace nttc::proof
