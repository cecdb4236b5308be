// The stack pointer is written a byte at a time, and no interrupt may come between the two.
#pragma once

#include "tools/sim/Instruction.h"

namespace nttc::sim {

class StackPointerGuard {
public:
  explicit StackPointerGuard(Family family) : family(family) {}

  /// Call before each instruction runs. Throws a `Fault` if it ends a write that an interrupt
  /// could have split.
  void step(const Instruction &instruction, unsigned address, bool interruptsEnabled);
  /// Whether the stack pointer may be half old and half new, after the latest instruction.
  [[nodiscard]] bool halfWritten() const { return writtenHalf != 0; }

private:
  void write(unsigned half, bool interruptible);

  Family family;
  /// kSpl or kSph while the other is awaited.
  unsigned writtenHalf = 0;
  bool exposed = false;
  /// The instruction after the one that enables interrupts always runs.
  bool wereEnabled = true;
  /// How many more instructions a write to SPL keeps interrupts away from.
  unsigned shielded = 0;
};

} // namespace nttc::sim
