#include "compiler/math/Polynomial.h"

#include "compiler/math/Modular.h"

namespace nttc {

std::string modulusText(unsigned n, Wrap wrap) {
  std::string top = "x^" + std::to_string(n);
  if (wrap == Wrap::Trinomial)
    return top + " - x^" + std::to_string(n / 2) + " + 1";
  if (wrap == Wrap::NtruPrime)
    return top + " - x - 1";
  return top + (wrap == Wrap::Cyclic ? " - 1" : " + 1");
}

std::vector<int64_t> multiplyInRing(const std::vector<int64_t> &a, const std::vector<int64_t> &b,
                                    int64_t q, Wrap wrap) {
  const size_t n = a.size();
  std::vector<int64_t> product(2 * n);
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < n; ++j)
      product[i + j] = (product[i + j] + a[i] * b[j]) % q;
  for (size_t low = n; low-- > 0;) {
    const int64_t top = product[n + low];
    auto add = [&](size_t at, int64_t term) { product[at] = residue(product[at] + term, q); };
    add(low, wrap == Wrap::Cyclic || wrap == Wrap::NtruPrime ? top : -top);
    if (wrap == Wrap::Trinomial || wrap == Wrap::NtruPrime)
      add(low + (wrap == Wrap::Trinomial ? n / 2 : 1), top);
  }
  product.resize(n);
  return product;
}

} // namespace nttc
