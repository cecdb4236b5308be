#include "compiler/strategies/Strategy.h"

#include "dialects/zq/StrategyNames.h"

#include "llvm/ADT/StringSwitch.h"

namespace nttc {

int64_t negatedInverse(int64_t q, unsigned bits) {
  // Each Newton step doubles the correct bits, and an odd number is its own inverse modulo 8.
  auto inverse = static_cast<uint64_t>(q);
  for (unsigned correct = 3; correct < bits; correct *= 2)
    inverse *= 2 - static_cast<uint64_t>(q) * inverse;
  return static_cast<int64_t>(-inverse & ((uint64_t{1} << bits) - 1));
}

Num divideBy256(Num z, int64_t q) {
  Num m = (z.low(8) * (256 - negatedInverse(q, 8))).low(8);
  // z and m * q agree in their low byte, so neither needs computing.
  return (z >> 8) - m * (q >> 8) - ((m * (q & 255)) >> 8);
}

Num ShortProductStrategy::foldByte(Num byte, unsigned shift) const {
  return byte.lookup("times_2_" + std::to_string(shift), 256,
                     [&](int64_t index) { return residue(powerOfTwo(shift) * index, q); });
}

std::unique_ptr<Strategy> makeStrategy(llvm::StringRef name, int64_t q) {
  if (!strategyApplies(name, q))
    return nullptr;
  using Factory = std::unique_ptr<Strategy> (*)(int64_t);
  Factory make = llvm::StringSwitch<Factory>(name)
                     .Case("split", makeSplit)
                     .Case("barrett", makeBarrett)
                     .Case("montgomery", makeMontgomery)
                     .Case("montgomery-bytes", makeMontgomeryByBytes)
                     .Case("lut", makeLut)
                     .Case("lut-fold", makeLutFold)
                     .Case("sams2", makeSams2);
  return make(q);
}

} // namespace nttc
