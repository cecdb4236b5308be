// A function as the allocator sees it: one flat list of steps, with what lies ahead of each value.
#pragma once

#include "compiler/avr/Passes.h"

#include <vector>

namespace nttc::avr {

/// Names a byte. Those below `kConstantCount` are the constants of the same value.
using ByteId = int32_t;
constexpr ByteId kNoByte = -1;
constexpr ByteId kConstantCount = 256;
constexpr int kNoUse = -1;

constexpr bool isConstant(ByteId byte) { return byte >= 0 && byte < kConstantCount; }

struct Use {
  ByteId byte = kNoByte;
  RegisterSet allowed = kAny;
  /// Where the byte can lie, from this use on, without a further move.
  RegisterSet wanted = kAny;
  /// The same from its previous use on, which also avoids what the steps between claim.
  RegisterSet wantedBefore = kAny;
  int position = 0;
  int next = kNoUse;
  /// A result overwrites its register.
  bool tied = false;
  /// A later step needs the byte too.
  bool survives = false;
};

struct Definition {
  ByteId byte = kNoByte;
  RegisterSet allowed = kAny;
  RegisterSet wanted = kAny;
  int firstUse = kNoUse;
};

struct Step {
  /// A loop's two ends are tied steps on what it carries. Their further uses are its invariants.
  enum class Kind : uint8_t { Instruction, LoopEntry, LoopEnd };
  mlir::Operation *op = nullptr;
  Kind kind = Kind::Instruction;
  int firstUse = 0;
  int useCount = 0;
  int firstDefinition = 0;
  int definitionCount = 0;
  int ties = 0;
  /// The registers that it overwrites whatever the allocator does.
  RegisterSet clobbers = 0;
  bool commutes = false;
  /// Its first two uses stand in the opposite order to its operands.
  bool swapped = false;
  bool isCall = false;
  /// At either end of a loop, its index in `Program::loops`.
  int loop = 0;
};

struct Loop {
  int entry = 0;
  int end = 0;
  int64_t count = 0;
  /// The fixed registers that its steps need.
  RegisterSet claims = 0;
  /// Registers for its own bytes: at least, and so that no inner loop need push any.
  int leastNeed = 0;
  int fullNeed = 0;
  /// The constants that it reads, the most used first.
  llvm::SmallVector<ByteId> constants;
};

/// Bytes that overwrite one another in place, and so best share one register.
struct Web {
  int start = 0;
  /// The web beside which this one is copied, so that one `movw` can copy both.
  ByteId mate = kNoByte;
};

struct Program {
  explicit Program(mlir::func::FuncOp function);

  std::vector<Step> steps;
  std::vector<Use> uses;
  std::vector<Definition> definitions;
  std::vector<Loop> loops;
  /// By byte: the first byte of its web, and that web.
  std::vector<ByteId> webOf;
  std::vector<Web> webs;
  std::array<int, kConstantCount> firstUseOfConstant{};
  bool needsMiddle = false;
};

} // namespace nttc::avr
