// AVR instructions, decoded as far as the guards, the timing and the taint tracker need.
#pragma once

#include "tools/sim/Part.h"

namespace nttc::sim {

// clang-format off
enum class Op : uint8_t {
  Invalid, Nop, Sleep, Spm,
  Mov, Movw, Ldi, Swap, Bst, Bld, SetFlag,
  Add, Adc, Sub, Sbc, Cp, Cpc, Neg, Inc, Dec, Adiw, Mul,
  And, Or, Eor, Com, Asr, Lsr, Ror,
  Load, Store, Push, Pop, Lpm, Elpm, In, Out, SetIoBit,
  Branch, Cpse, SkipOnBit, SkipOnIoBit,
  Jump, Call, IndirectJump, IndirectCall, Ret, Reti,
};
// clang-format on

enum class Addressing : uint8_t { Plain, PostIncrement, PreDecrement, Displaced, Direct };

struct Instruction {
  Op op = Op::Invalid;
  /// The register that is written, stored or tested.
  uint8_t d = 0;
  /// The second register, or the low register of a pointer.
  uint8_t r = 0;
  /// A bit of a register, or a flag.
  uint8_t bit = 0;
  uint8_t bytes = 2;
  /// The second operand is `k` and not `r`.
  bool immediate = false;
  Addressing addressing = Addressing::Plain;
  /// An immediate, a displacement or an address in the data space.
  uint16_t k = 0;

  [[nodiscard]] bool isSkip() const {
    return op == Op::Cpse || op == Op::SkipOnBit || op == Op::SkipOnIoBit;
  }
  [[nodiscard]] bool readsData() const {
    return op == Op::Load || op == Op::In || op == Op::SkipOnIoBit;
  }
  [[nodiscard]] bool writesData() const {
    return op == Op::Store || op == Op::Out || op == Op::SetIoBit;
  }
  [[nodiscard]] bool transfersControl() const { return op >= Op::Jump; }
  [[nodiscard]] bool usesStack() const {
    return op == Op::Push || op == Op::Pop || op == Op::Call || op >= Op::IndirectCall;
  }
};

/// Gives `Op::Invalid` for a reserved opcode, an undefined result, or what `part` lacks.
Instruction decode(uint16_t word, uint16_t nextWord, const Part &part);

/// What to add to simavr's ATmega timing on `family` (AVR Instruction Set Manual, DS40002198B).
int extraCycles(const Instruction &instruction, Family family, bool accessesIo);

} // namespace nttc::sim
