#include "tools/sim/StackPointerGuard.h"

namespace nttc::sim {
namespace {

/// On AVRxm and AVRxt, unless a write to an I/O register comes sooner.
constexpr unsigned kShieldedInstructions = 4;
constexpr unsigned kIoEnd = 0x1000;

} // namespace

void StackPointerGuard::step(const Instruction &instruction, unsigned address,
                             bool interruptsEnabled) {
  bool interruptible = interruptsEnabled && wereEnabled && shielded == 0;
  wereEnabled = interruptsEnabled;
  exposed = exposed || interruptible;
  if (shielded != 0)
    --shielded;

  if (instruction.usesStack()) {
    // One byte alone was the whole change.
    writtenHalf = 0;
  } else if (instruction.writesData() && address < kIoEnd) {
    shielded = 0;
    if (address == kSpl || address == kSph)
      write(address, interruptible);
  }
}

void StackPointerGuard::write(unsigned half, bool interruptible) {
  bool completes = writtenHalf != 0 && writtenHalf != half;
  if (completes ? exposed : half == kSph && interruptible)
    throw Fault("the stack pointer is written while interrupts are enabled");
  writtenHalf = completes ? 0 : half;
  exposed = false;
  if (half == kSpl && family != Family::AVRe)
    shielded = kShieldedInstructions;
}

} // namespace nttc::sim
