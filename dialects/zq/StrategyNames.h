// The values of a spec's `reduction` key. compiler/strategies has a file for each.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <array>

namespace nttc {

struct StrategyName {
  llvm::StringRef name;
  /// It applies to every q of at most this many bits.
  unsigned maxBits;
  bool takesEvenQ = false;
  /// Its one merit is a small table, so `auto` tries it only in a loop over layers.
  bool isForLoops = false;
};

inline llvm::ArrayRef<StrategyName> strategyNames() {
  static constexpr auto kNames = std::to_array<StrategyName>({{"split", 31},
                                                              {"barrett", 31, true},
                                                              {"montgomery", 31},
                                                              {"montgomery-bytes", 14, false, true},
                                                              {"lut", 14},
                                                              {"lut-fold", 14},
                                                              {"sams2", 14}});
  return kNames;
}

inline bool strategyApplies(llvm::StringRef name, int64_t q) {
  return std::ranges::any_of(strategyNames(), [&](const StrategyName &known) {
    return known.name == name && q >> known.maxBits == 0 && (q % 2 != 0 || known.takesEvenQ);
  });
}

} // namespace nttc
