#include "tools/sim/Taint.h"

#include "tools/sim/AesUnit.h"

#include <algorithm>
#include <bit>

namespace nttc::sim {
namespace {

constexpr unsigned kCarry = 0;
constexpr unsigned kZero = 1;
constexpr unsigned kTransfer = 6;

constexpr uint8_t kC = 0x01;
constexpr uint8_t kZ = 0x02;
constexpr uint8_t kN = 0x04;
constexpr uint8_t kV = 0x08;
constexpr uint8_t kS = 0x10;
constexpr uint8_t kH = 0x20;

constexpr uint8_t whole(bool secret) { return secret ? 0xff : 0; }

/// A carry spreads a secret bit to every bit above it.
constexpr uint8_t spreadUp(unsigned mask) { return mask | -mask; }

} // namespace

void Taint::setFlags(uint8_t flags, bool secret) {
  masks[kSreg] = (masks[kSreg] & ~flags) | (flags & whole(secret));
}

bool Taint::flagIsSecret(unsigned flag) const { return ((masks[kSreg] >> flag) & 1) != 0; }

uint8_t Taint::pairMask(unsigned low) const { return whole((masks[low] | masks[low + 1]) != 0); }

void Taint::declassify(unsigned address, unsigned length) {
  std::fill_n(masks.begin() + address, std::min(length, kDataSpaceBytes - address), 0);
}

void Taint::arithmetic(const Instruction &instruction) {
  Op op = instruction.op;
  bool chained = op == Op::Sbc || op == Op::Cpc;
  bool adds = op == Op::Add || op == Op::Adc;
  unsigned carry = (chained || op == Op::Adc) && flagIsSecret(kCarry) ? 1 : 0;
  unsigned inputs = masks[instruction.d] | (instruction.immediate ? 0 : masks[instruction.r]);
  bool withItself = !instruction.immediate && instruction.d == instruction.r;

  if (withItself && adds) { // lsl and rol
    uint8_t result = (inputs << 1) | carry;
    setFlags(kC, (inputs & 0x80) != 0);
    setFlags(kN, (result & 0x80) != 0);
    setFlags(kV | kS, (inputs & 0xc0) != 0);
    setFlags(kZ | kH, result != 0);
    masks[instruction.d] = result;
    return;
  }
  uint8_t result = spreadUp((withItself ? 0 : inputs) | carry);
  setFlags(kZ, result != 0 || (chained && flagIsSecret(kZero)));
  setFlags(kC | kN | kV | kS | kH, result != 0);
  if (op != Op::Cp && op != Op::Cpc)
    masks[instruction.d] = result;
}

void Taint::logic(const Instruction &instruction, const uint8_t *data) {
  unsigned left = masks[instruction.d];
  unsigned right = instruction.immediate ? 0 : masks[instruction.r];
  unsigned leftValue = data[instruction.d];
  unsigned rightValue = instruction.immediate ? instruction.k : data[instruction.r];
  unsigned result = left | right;
  // A public 0 decides a bit of `and`, and a public 1 a bit of `or`.
  if (instruction.op == Op::And)
    result &= (left | leftValue) & (right | rightValue);
  else if (instruction.op == Op::Or)
    result &= (left | ~leftValue) & (right | ~rightValue);
  else if (instruction.d == instruction.r)
    result = 0;
  masks[instruction.d] = result;
  setFlags(kZ, result != 0);
  setFlags(kN | kS, (result & 0x80) != 0);
  setFlags(kV, false);
}

void Taint::shift(const Instruction &instruction) {
  uint8_t &mask = masks[instruction.d];
  bool lowBit = (mask & 1) != 0;
  bool topBit = instruction.op == Op::Asr ? (mask & 0x80) != 0
                                          : instruction.op == Op::Ror && flagIsSecret(kCarry);
  mask = (mask >> 1) | (topBit ? 0x80 : 0);
  setFlags(kC, lowBit);
  setFlags(kN, topBit);
  setFlags(kV | kS, lowBit || topBit);
  setFlags(kZ, mask != 0);
}

void Taint::access(const Instruction &instruction, unsigned address) {
  bool direct = instruction.addressing == Addressing::Direct;
  uint8_t pointer = direct ? 0 : pairMask(instruction.r);
  if (instruction.op == Op::Load) {
    masks[instruction.d] = masks[address] | pointer;
  } else if (instruction.op != Op::Store) {
    masks[instruction.d] = pointer | whole(instruction.op == Op::Elpm && masks[kRampz] != 0);
  } else if (part.hasAesUnit && (address == AesUnit::kState || address == AesUnit::kKey)) {
    masks[AesUnit::kKey] |= whole(masks[instruction.d] != 0);
    masks[AesUnit::kState] = masks[AesUnit::kKey];
  } else {
    masks[address] = masks[instruction.d] | pointer;
  }
  if (instruction.addressing == Addressing::PostIncrement ||
      instruction.addressing == Addressing::PreDecrement) {
    masks[instruction.r] = spreadUp(masks[instruction.r]);
    masks[instruction.r + 1] = pointer;
  }
}

Leak Taint::leakOf(const Instruction &instruction, unsigned address) const {
  auto leak = [](unsigned secret, Leak kind) { return secret != 0 ? kind : Leak::None; };
  switch (instruction.op) {
  case Op::Branch:
    return leak(masks[kSreg] & (1U << instruction.bit), Leak::Branch);
  case Op::Cpse:
    return leak(instruction.d == instruction.r ? 0 : masks[instruction.d] | masks[instruction.r],
                Leak::Skip);
  case Op::SkipOnBit:
    return leak(masks[instruction.d] & (1U << instruction.bit), Leak::Skip);
  case Op::SkipOnIoBit:
    return leak(masks[address] & (1U << instruction.bit), Leak::Skip);
  case Op::IndirectJump:
  case Op::IndirectCall:
    return leak(pairMask(30) | masks[kEind], Leak::IndirectJump);
  case Op::Ret:
    return leak(masks[address] | masks[(address + 1) % kDataSpaceBytes] |
                    masks[(address + part.pcBytes - 1) % kDataSpaceBytes],
                Leak::IndirectJump);
  default:
    return Leak::None;
  }
}

Leak Taint::step(const Instruction &instruction, const uint8_t *data, unsigned address) {
  uint8_t &target = masks[instruction.d];
  switch (instruction.op) {
  case Op::Movw:
    masks[instruction.d + 1] = masks[instruction.r + 1];
    [[fallthrough]];
  case Op::Mov:
    target = masks[instruction.r];
    break;
  case Op::Ldi:
    target = 0;
    break;
  case Op::Swap:
    target = std::rotl(target, 4);
    break;
  case Op::Bst:
    setFlags(1U << kTransfer, ((target >> instruction.bit) & 1) != 0);
    break;
  case Op::Bld:
    target &= ~(1U << instruction.bit);
    target |= whole(flagIsSecret(kTransfer)) & (1U << instruction.bit);
    break;
  case Op::SetFlag:
    setFlags(1U << instruction.bit, false);
    break;
  case Op::Add:
  case Op::Adc:
  case Op::Sub:
  case Op::Sbc:
  case Op::Cp:
  case Op::Cpc:
    arithmetic(instruction);
    break;
  case Op::Neg:
    setFlags(kC | kH, target != 0);
    [[fallthrough]];
  case Op::Inc:
  case Op::Dec:
    target = spreadUp(target);
    setFlags(kZ | kN | kV | kS, target != 0);
    break;
  case Op::Adiw:
    masks[instruction.d + 1] = whole(target != 0) | spreadUp(masks[instruction.d + 1]);
    target = spreadUp(target);
    setFlags(kC | kZ | kN | kV | kS, masks[instruction.d + 1] != 0);
    break;
  case Op::Mul:
    masks[0] = masks[1] = whole((target | masks[instruction.r]) != 0);
    setFlags(kC | kZ, masks[0] != 0);
    break;
  case Op::And:
  case Op::Or:
  case Op::Eor:
    logic(instruction, data);
    break;
  case Op::Com:
    setFlags(kZ | kN | kS, target != 0);
    setFlags(kC | kV, false);
    break;
  case Op::Asr:
  case Op::Lsr:
  case Op::Ror:
    shift(instruction);
    break;
  case Op::Store:
    if (part.hasAesUnit && address == AesUnit::kControl &&
        (data[instruction.d] & AesUnit::kReset) != 0)
      masks[AesUnit::kState] = masks[AesUnit::kKey] = 0;
    [[fallthrough]];
  case Op::Load:
  case Op::Lpm:
  case Op::Elpm:
    access(instruction, address);
    break;
  case Op::Pop:
  case Op::In:
    target = masks[address];
    break;
  case Op::Push:
  case Op::Out:
    masks[address] = target;
    break;
  case Op::Call:
  case Op::IndirectCall:
    declassify((data[kSpl] + (data[kSph] << 8) + 1 - part.pcBytes) % kDataSpaceBytes, part.pcBytes);
    [[fallthrough]];
  default:
    return leakOf(instruction, address);
  }
  return Leak::None;
}

} // namespace nttc::sim
