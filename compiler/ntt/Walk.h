// The order in which a kernel of rotations and automorphisms computes its results.
#pragma once

#include "compiler/math/Substitution.h"

#include "llvm/ADT/ArrayRef.h"

namespace nttc::ntt {

/// One operand of the kernel's sums: the values of a buffer that each result takes.
struct Moves {
  std::vector<Summands> sums;
  /// Whether that buffer may be the result's.
  bool mayAlias = false;
};

/// A load or a store in a loop.
struct Access {
  int64_t index = 0;
  int64_t stride = 0;
  /// Of a load: which of the moves it belongs to, and its sign.
  unsigned leaf = 0;
  bool isSubtracted = false;

  [[nodiscard]] int64_t at(int64_t turn) const { return index + turn * stride; }
};

struct Result {
  llvm::SmallVector<Access, 2> loads;
  Access store;
  /// Whether it is stored only after all loops. `store` then numbers it among those that wait.
  bool waits = false;
};

/// A loop. Unless it walks in groups, all loads of a turn come before its stores.
struct Run {
  llvm::SmallVector<Result, 2> results;
  int64_t turns = 1;
};

struct Walk {
  std::vector<Run> runs;
  /// The results that wait are neighbours, where the first result follows the last.
  unsigned firstWaiting = 0;
  unsigned waitingCount = 0;
};

/// For results of `bytes` each, of which `mostHeld` can wait without the stack.
Walk cheapestWalk(llvm::ArrayRef<Moves> moves, unsigned bytes, unsigned mostHeld);

/// Upwards, `group` results in a turn, as strings of bits need it. No moved value may be
/// overwritten.
Walk walkInGroups(llvm::ArrayRef<Moves> moves, unsigned group);

} // namespace nttc::ntt
