// Choosing one trial for each kernel, within the flash that all of them have together.
#pragma once

#include "compiler/tuner/Trial.h"

namespace nttc::tuner {

struct Choices {
  std::vector<Trial> trials;
  /// How often the library's functions run the kernel, when each is called once.
  int64_t runs = 1;
};

using Selection = std::vector<const Trial *>;

/// What they share is counted once.
int64_t flashOf(const Selection &selection);

/// The fewest cycles in all within `flash`, or else the least flash.
Selection fastestWithin(llvm::ArrayRef<Choices> kernels, int64_t flash);

} // namespace nttc::tuner
