// All that a spec knows of the processor that `mcu` names.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace nttc {

struct Part {
  llvm::StringRef name;
  unsigned flashBytes = 0;
  unsigned ramBytes = 0;
  /// Of the target's largest part.
  unsigned mostRamBytes = 0;
};

} // namespace nttc
