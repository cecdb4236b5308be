// The values of a spec's `reduction` key. compiler/strategies has a file for each.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <array>

namespace nttc {

struct StrategyName {
  llvm::StringRef name;
  /// It applies to every q of at most this many bits.
  unsigned maxBits;
};

inline llvm::ArrayRef<StrategyName> strategyNames() {
  static constexpr auto kNames = std::to_array<StrategyName>({{"split", 31},
                                                              {"barrett", 31},
                                                              {"montgomery", 31},
                                                              {"lut", 14},
                                                              {"lut-fold", 14},
                                                              {"sams2", 14}});
  return kNames;
}

} // namespace nttc
