// The AVR's registers, avr-gcc's calling convention, and what an instruction asks and costs.
#pragma once

#include "llvm/ADT/SmallVector.h"

#include <array>
#include <cstdint>

namespace nttc::avr {

constexpr unsigned kRegisterCount = 32;

/// Bit r stands for register r.
using RegisterSet = uint32_t;

constexpr RegisterSet only(unsigned reg) { return RegisterSet{1} << reg; }
constexpr RegisterSet pairAt(unsigned low) { return RegisterSet{3} << low; }
constexpr bool contains(RegisterSet set, unsigned reg) { return (set & only(reg)) != 0; }

constexpr RegisterSet kAny = 0xffffffff;
/// r16 to r31, which take immediates.
constexpr RegisterSet kUpper = 0xffff0000;
/// r16 to r23, which `mulsu` takes.
constexpr RegisterSet kMiddle = 0x00ff0000;
/// r2 to r17, r28 and r29.
constexpr RegisterSet kCalleeSaved = 0x3003fffc;
/// Holds zero at each call and return.
constexpr unsigned kZeroRegister = 1;

/// Arguments beyond these would lie on the stack.
constexpr unsigned kMaxArguments = 9;
/// The low register of an argument of one or two bytes.
constexpr unsigned argumentRegister(unsigned index) { return 24 - (2 * index); }

/// The reach of `ldd`, `std`, `adiw` and `sbiw`.
constexpr int kMaxDisplacement = 63;

struct Constraints {
  /// For each byte operand and byte result. The carry comes after these.
  llvm::SmallVector<RegisterSet, 3> operands;
  llvm::SmallVector<RegisterSet, 3> results;
  /// Result i overwrites operand i, for each i below this.
  unsigned ties = 0;
  bool commutes = false;
  /// Overwritten beside the results.
  RegisterSet clobbers = 0;
};

struct Cost {
  unsigned words = 0;
  /// On AVRe, AVRxm and AVRxt, with a program counter of two bytes.
  std::array<unsigned, 3> cycles{};
};

/// `ld`, `ldd`, `st` or `std`.
constexpr Cost accessCost(bool store, int step, bool displaced) {
  const unsigned extra = step < 0 || displaced ? 1 : 0;
  return store ? Cost{1, {2, 1 + extra, 1}} : Cost{1, {2, 2 + extra, 2}};
}

/// Adding a constant to a pointer. Whole pages need only its high byte.
constexpr Cost advanceCost(int64_t distance) {
  if (distance == 0)
    return {};
  if (distance % 256 == 0)
    return {1, {1, 1, 1}};
  const bool small = distance >= -kMaxDisplacement && distance <= kMaxDisplacement;
  return {small ? 1U : 2U, {2, 2, 2}};
}

} // namespace nttc::avr
