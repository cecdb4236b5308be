// The ways to take one trial for each kernel of a library.
#pragma once

#include "compiler/tuner/Trial.h"

namespace nttc::tuner {

struct Choices {
  std::vector<const Trial *> trials;
  /// How often the library's functions run the kernel, when each is called once.
  int64_t runs = 1;

  auto operator<=>(const Choices &) const = default;
};

struct Selection {
  std::vector<const Trial *> trials;
  /// What they share is counted once.
  int64_t flash = 0;
};

/// Those that no other beats in both cycles and flash, smallest first. It is quickest if kernels
/// that share tables are neighbours. Those that take more cycles or flash than `most` are left out.
std::vector<Selection> bestSelections(llvm::ArrayRef<Choices> kernels, Cost most);

} // namespace nttc::tuner
