#include "tools/sim/Instruction.h"

#include <array>

namespace nttc::sim {
namespace {

constexpr uint8_t kX = 26;
constexpr uint8_t kY = 28;
constexpr uint8_t kZ = 30;

uint8_t field(unsigned word, unsigned low, unsigned width) {
  return (word >> low) & ((1U << width) - 1);
}

Instruction registers(Op op, unsigned d, unsigned r = 0) {
  return {.op = op, .d = static_cast<uint8_t>(d), .r = static_cast<uint8_t>(r)};
}

Instruction twoRegisters(Op op, unsigned word) {
  return registers(op, field(word, 4, 5), field(word, 0, 4) | (field(word, 9, 1) << 4));
}

Instruction withImmediate(Op op, unsigned word) {
  Instruction instruction = registers(op, 16 + field(word, 4, 4));
  instruction.immediate = true;
  instruction.k = field(word, 0, 4) | (field(word, 8, 4) << 4);
  return instruction;
}

Instruction indirect(Op op, uint8_t d, uint8_t pointer, Addressing addressing) {
  bool changesPointer = addressing != Addressing::Plain;
  if (changesPointer && (d & ~1U) == pointer)
    return {};
  return {.op = op, .d = d, .r = pointer, .addressing = addressing};
}

/// Opcodes 0x0000 to 0x03ff.
Instruction decodeMultiplyOrMovw(unsigned word) {
  switch (field(word, 8, 2)) {
  case 0:
    return {.op = word == 0 ? Op::Nop : Op::Invalid};
  case 1:
    return registers(Op::Movw, 2 * field(word, 4, 4), 2 * field(word, 0, 4));
  case 2:
    return registers(Op::Mul, 16 + field(word, 4, 4), 16 + field(word, 0, 4));
  default:
    return registers(Op::Mul, 16 + field(word, 4, 3), 16 + field(word, 0, 3));
  }
}

Instruction decodeDisplaced(unsigned word) {
  Instruction instruction = registers(field(word, 9, 1) != 0 ? Op::Store : Op::Load,
                                      field(word, 4, 5), field(word, 3, 1) != 0 ? kY : kZ);
  instruction.k = field(word, 0, 3) | (field(word, 10, 2) << 3) | (field(word, 13, 1) << 5);
  if (instruction.k != 0)
    instruction.addressing = Addressing::Displaced;
  return instruction;
}

/// Opcodes 0x9000 to 0x93ff.
Instruction decodeMemory(unsigned word, uint16_t nextWord, const Part &part) {
  bool stores = field(word, 9, 1) != 0;
  Op op = stores ? Op::Store : Op::Load;
  uint8_t d = field(word, 4, 5);
  unsigned form = field(word, 0, 4);
  auto addressing = static_cast<Addressing>(form & 3);
  switch (form) {
  case 0:
    return {.op = op, .d = d, .bytes = 4, .addressing = Addressing::Direct, .k = nextWord};
  case 1:
  case 2:
    return indirect(op, d, kZ, addressing);
  case 4:
  case 5:
    return stores ? Instruction{} : indirect(Op::Lpm, d, kZ, addressing);
  case 6:
  case 7:
    return stores || !part.hasElpm ? Instruction{}
                                   : indirect(Op::Elpm, d, kZ, static_cast<Addressing>(form & 1));
  case 9:
  case 10:
    return indirect(op, d, kY, addressing);
  case 12:
  case 13:
  case 14:
    return indirect(op, d, kX, addressing);
  case 15:
    return registers(stores ? Op::Push : Op::Pop, d);
  default:
    return {};
  }
}

Instruction decodeWithoutOperands(unsigned word, const Part &part) {
  if ((word & 0xff0f) == 0x9408)
    return {.op = Op::SetFlag, .bit = field(word, 4, 3)};
  switch (word) {
  case 0x9409:
    return {.op = Op::IndirectJump};
  case 0x9419:
    return {.op = part.pcBytes == 3 ? Op::IndirectJump : Op::Invalid};
  case 0x9509:
    return {.op = Op::IndirectCall};
  case 0x9519:
    return {.op = part.pcBytes == 3 ? Op::IndirectCall : Op::Invalid};
  case 0x9508:
    return {.op = Op::Ret};
  case 0x9518:
    return {.op = Op::Reti};
  case 0x9588:
    return {.op = Op::Sleep};
  case 0x95a8: // wdr
    return {.op = Op::Nop};
  case 0x95e8:
    return {.op = Op::Spm};
  case 0x95c8:
    return registers(Op::Lpm, 0, kZ);
  case 0x95d8:
    return registers(part.hasElpm ? Op::Elpm : Op::Invalid, 0, kZ);
  default:
    return {};
  }
}

/// Opcodes 0x9400 to 0x95ff.
Instruction decodeOneOperand(unsigned word, const Part &part) {
  static constexpr std::array kOps{Op::Com,     Op::Neg,     Op::Swap, Op::Inc,
                                   Op::Invalid, Op::Asr,     Op::Lsr,  Op::Ror,
                                   Op::Invalid, Op::Invalid, Op::Dec,  Op::Invalid};
  unsigned form = field(word, 0, 4);
  if (form == 8 || form == 9)
    return decodeWithoutOperands(word, part);
  if (form < kOps.size())
    return registers(kOps[form], field(word, 4, 5));
  if (!part.hasLongCalls)
    return {};
  return {.op = form >= 14 ? Op::Call : Op::Jump, .bytes = 4};
}

/// Opcodes 0x9000 to 0x9fff.
Instruction decodeGroupNine(unsigned word, uint16_t nextWord, const Part &part) {
  unsigned group = field(word, 8, 4);
  if (group < 4)
    return decodeMemory(word, nextWord, part);
  if (group < 6)
    return decodeOneOperand(word, part);
  if (group < 8)
    return registers(Op::Adiw, 24 + (2 * field(word, 4, 2)));
  if (group >= 12)
    return twoRegisters(Op::Mul, word);
  return {.op = (group & 1) != 0 ? Op::SkipOnIoBit : Op::SetIoBit,
          .bit = field(word, 0, 3),
          .k = static_cast<uint16_t>(kIoOffset + field(word, 3, 5))};
}

/// Opcodes 0xf000 to 0xffff.
Instruction decodeBitOperation(unsigned word) {
  static constexpr std::array kOps{Op::Bld, Op::Bst, Op::SkipOnBit, Op::SkipOnBit};
  if (field(word, 11, 1) == 0)
    return {.op = Op::Branch, .bit = field(word, 0, 3)};
  if (field(word, 3, 1) != 0)
    return {};
  return {.op = kOps[field(word, 9, 2)], .d = field(word, 4, 5), .bit = field(word, 0, 3)};
}

} // namespace

Instruction decode(uint16_t word, uint16_t nextWord, const Part &part) {
  static constexpr std::array kRegisterOps{Op::Cpc, Op::Sbc, Op::Add, Op::Cpse, Op::Cp, Op::Sub,
                                           Op::Adc, Op::And, Op::Eor, Op::Or,   Op::Mov};
  static constexpr std::array kImmediateOps{Op::Cp, Op::Sbc, Op::Sub, Op::Or, Op::And};
  if (word < 0x0400)
    return decodeMultiplyOrMovw(word);
  if (word < 0x3000)
    return twoRegisters(kRegisterOps[(word >> 10) - 1], word);
  if (word < 0x8000)
    return withImmediate(kImmediateOps[(word >> 12) - 3], word);
  switch (word >> 12) {
  case 0x9:
    return decodeGroupNine(word, nextWord, part);
  case 0xb:
    return {.op = field(word, 11, 1) != 0 ? Op::Out : Op::In,
            .d = field(word, 4, 5),
            .k = static_cast<uint16_t>(kIoOffset + (field(word, 0, 4) | (field(word, 9, 2) << 4)))};
  case 0xc:
    return {.op = Op::Jump};
  case 0xd:
    return {.op = Op::Call};
  case 0xe:
    return withImmediate(Op::Ldi, word);
  case 0xf:
    return decodeBitOperation(word);
  default:
    return decodeDisplaced(word);
  }
}

int extraCycles(const Instruction &instruction, Family family, bool accessesIo) {
  if (family == Family::AVRe)
    return 0;
  bool xmega = family == Family::AVRxm;
  bool direct = instruction.addressing == Addressing::Direct;
  bool computesAddress = instruction.addressing == Addressing::PreDecrement ||
                         instruction.addressing == Addressing::Displaced;
  switch (instruction.op) {
  case Op::Load:
    return (direct || (xmega && computesAddress) ? 1 : 0) - (xmega && accessesIo ? 1 : 0);
  case Op::Store:
    return direct || (xmega && computesAddress) ? 0 : -1;
  case Op::Push:
  case Op::Call:
  case Op::IndirectCall:
  case Op::SetIoBit:
    return -1;
  case Op::SkipOnIoBit:
    return xmega ? 1 : 0;
  default:
    return 0;
  }
}

} // namespace nttc::sim
