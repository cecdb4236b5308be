#include "compiler/math/Primes.h"

#include "compiler/math/Modular.h"

#include <algorithm>
#include <bit>

namespace nttc {

int64_t leastFactor(int64_t value) {
  for (int64_t factor = 2; factor * factor <= value; ++factor)
    if (value % factor == 0)
      return factor;
  return value;
}

std::vector<int64_t> neighbouringPrimes(int64_t value, int64_t step) {
  value = std::clamp<int64_t>(value, 2, kModulusLimit);
  std::vector<int64_t> primes;
  auto takeFirstPrime = [&](int64_t candidate, int64_t stride) {
    for (; candidate > 1 && candidate < kModulusLimit; candidate += stride)
      if (leastFactor(candidate) == candidate) {
        primes.push_back(candidate);
        return;
      }
  };
  takeFirstPrime(((value - 2) / step * step) + 1, -step);
  takeFirstPrime(((value - 1) / step * step) + step + 1, step);
  return primes;
}

int64_t smallestRoot(unsigned log2Order, int64_t q) {
  // A non-residue's order holds every factor 2 of q - 1.
  int64_t nonResidue = 2;
  while (powMod(nonResidue, (q - 1) / 2, q) == 1)
    ++nonResidue;
  int64_t root = powMod(nonResidue, (q - 1) >> log2Order, q);
  // The roots of the same order are its odd powers.
  int64_t square = mulMod(root, root, q);
  int64_t smallest = root;
  for (int64_t power = mulMod(root, square, q); power != root; power = mulMod(power, square, q))
    smallest = std::min(smallest, power);
  return smallest;
}

std::optional<unsigned> log2OrderOf(int64_t value, int64_t q) {
  auto most = static_cast<unsigned>(std::countr_zero(static_cast<uint64_t>(q - 1)));
  for (unsigned squarings = 0; squarings <= most; ++squarings, value = mulMod(value, value, q))
    if (value == 1)
      return squarings;
  return std::nullopt;
}

} // namespace nttc
