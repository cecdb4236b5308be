#include "compiler/isel/Bytes.h"

#include "dialects/proof/Proof.h"

using namespace mlir;

namespace nttc::isel {

Number Number::constant(Int value) {
  Number number{.range = Interval::of(value)};
  for (unsigned index = 0; index < number.range.bytes(); ++index)
    number.bytes.push_back(Byte::constant(value >> (8 * index)));
  return number;
}

Number Number::of(ArrayRef<Byte> bytes, Interval range) {
  Number number{{bytes.begin(), bytes.end()}, range};
  if (range.lo < 0 || bytes.size() < range.bytes())
    return number;
  number.bytes.truncate(range.bytes());
  if (!number.bytes.empty() && !number.bytes.back().isConstant) {
    auto top = static_cast<unsigned>(range.hi >> (8 * (range.bytes() - 1)));
    number.bytes.back().max = std::min(number.bytes.back().max, top);
  }
  return number;
}

void Emitter::fetch(const Byte &byte) {
  if (byte.deferred && !byte.deferred->value && !isCounting)
    byte.deferred->value = byte.deferred->read();
}

Value Emitter::use(const Byte &byte) {
  if (isCounting)
    return {};
  fetch(byte);
  if (byte.isConstant || byte.isZero())
    return create<avr::ConstOp>(static_cast<uint8_t>(byte.max));
  return byte.deferred ? byte.deferred->value : byte.value;
}

std::array<Byte, 2> Emitter::multiply(const Byte &a, const Byte &b) {
  unsigned most = a.max * b.max;
  // Up to two shifts or swaps are no slower than a product, and need no register for the factor.
  if (prefersShifts && b.isConstant && most <= 255 &&
      llvm::is_contained({2U, 4U, 16U, 32U}, b.max)) {
    Value shifted = b.max >= 16 ? step<avr::SwapOp>(use(a)).byte : use(a);
    for (unsigned left = b.max >= 16 ? b.max / 16 : b.max; left > 1; left /= 2)
      shifted = step<avr::LslOp>(shifted).byte;
    return {Byte::of(shifted, most), Byte()};
  }
  // A shift by multiplication leaves the low bits clear, so what is added there cannot carry.
  unsigned lowMax = b.isConstant && std::has_single_bit(b.max) ? 256 - b.max : 255;
  cycles += 2;
  Value low;
  Value high;
  if (!isCounting) {
    Value left = use(a);
    Operation *product = create<avr::MulOp>(left, use(b));
    low = product->getResult(0);
    high = product->getResult(1);
  }
  return {Byte::of(low, std::min(most, lowMax)), most > 255 ? Byte::of(high, most >> 8) : Byte()};
}

Emitter::Result Emitter::signOf(const Byte &byte) {
  return step<avr::BorrowMaskOp>(step<avr::LslOp>(use(byte)).carry);
}

SmallVector<Byte, 4> Emitter::bytesOf(const Number &number, unsigned count) {
  SmallVector<Byte, 4> bytes(ArrayRef(number.bytes).take_front(count));
  if (bytes.size() == count)
    return bytes;
  lacksByte |= bytes.size() < number.range.bytes();
  Byte extension = Byte::constant(number.range.hi < 0 ? 255 : 0);
  if (number.range.lo < 0 && number.range.hi >= 0)
    extension = Byte::of(signOf(bytes.back()).byte);
  bytes.resize(count, extension);
  return bytes;
}

/// Shifts by one bit, `count` times. The bytes are given in the order that the carry runs.
template <typename First, typename Next>
static void shiftBitwise(Emitter &emitter, MutableArrayRef<Byte> bytes, unsigned count) {
  for (const Byte &byte : bytes)
    emitter.fetch(byte);
  for (unsigned done = 0; done < count; ++done) {
    Emitter::Result last;
    for (auto [index, byte] : llvm::enumerate(bytes)) {
      last = index == 0 ? emitter.step<First>(emitter.use(byte))
                        : emitter.step<Next>(emitter.use(byte), last.carry);
      byte = Byte::of(last.byte);
    }
  }
}

SmallVector<Byte, 4> shiftRight(Emitter &emitter, const Number &number, unsigned bits,
                                unsigned width) {
  unsigned rest = bits % 8;
  SmallVector<Byte, 4> bytes = emitter.bytesOf(number, bits / 8 + width + (rest != 0 ? 1 : 0));
  bytes.erase(bytes.begin(), bytes.begin() + bits / 8);
  if (rest == 0)
    return bytes;
  unsigned count = bytes.back().isZero() ? width : width + 1;
  unsigned byRight = rest * count;
  unsigned byLeft = (8 - rest) * (width + 1) + (width + 1 - count);
  unsigned byProduct = 4 * count;
  if (count == 1 && rest >= 4) {
    Value swapped = emitter.step<avr::SwapOp>(emitter.use(bytes[0])).byte;
    bytes = maskBytes(emitter, Byte::of(swapped), 15);
    shiftBitwise<avr::LsrOp, avr::RorOp>(emitter, bytes, rest - 4);
  } else if (byRight <= std::min(byLeft, byProduct)) {
    bytes.truncate(count);
    std::ranges::reverse(bytes);
    shiftBitwise<avr::LsrOp, avr::RorOp>(emitter, bytes, rest);
    std::ranges::reverse(bytes);
  } else {
    if (byLeft <= byProduct) {
      shiftBitwise<avr::LslOp, avr::RolOp>(emitter, bytes, 8 - rest);
    } else {
      Sum raised(emitter, width + 1);
      raised.addProduct({bytes, {0, maxOfBytes(width + 1)}}, Number::constant(256 >> rest));
      bytes = raised.emit();
    }
    bytes.erase(bytes.begin());
  }
  bytes.truncate(width);
  return bytes;
}

SmallVector<Byte, 4> maskBytes(Emitter &emitter, ArrayRef<Byte> bytes, Int mask) {
  SmallVector<Byte, 4> masked;
  for (const Byte &byte : bytes) {
    auto kept = static_cast<uint8_t>(mask >> (8 * masked.size()));
    unsigned possible = std::bit_ceil(byte.max + 1) - 1;
    if (byte.isConstant || (kept & possible) == 0)
      masked.push_back(Byte::constant(byte.isConstant ? byte.max & kept : 0));
    else if ((kept & possible) == possible)
      masked.push_back(byte);
    else
      masked.push_back(Byte::of(emitter.step<avr::AndiOp>(emitter.use(byte), kept).byte,
                                std::min<unsigned>(byte.max, kept & possible)));
  }
  return masked;
}

SmallVector<Byte, 4> keepUnder(Emitter &emitter, const Byte &mask, const Number &number,
                               unsigned width) {
  if (number.range.isPoint())
    return maskBytes(emitter, SmallVector<Byte, 4>(width, mask), number.range.lo);
  SmallVector<Byte, 4> bytes = emitter.bytesOf(number, width);
  for (Byte &byte : bytes)
    if (Value whole = byte.isZero() ? Value() : emitter.use(byte))
      byte = Byte::of(emitter.step<avr::AndOp>(whole, emitter.use(mask)).byte, byte.max);
  return bytes;
}

/// The carry of a mask that was made just now, and so still is the processor's.
static Value freshCarry(Emitter &emitter, const Byte &mask) {
  auto made = mask.value ? mask.value.getDefiningOp<avr::BorrowMaskOp>() : nullptr;
  if (!made || made->getBlock() != emitter.builder.getInsertionBlock())
    return {};
  for (Operation *later = made->getNextNode(); later; later = later->getNextNode())
    if (!isa<avr::CommentOp>(later) && !proof::isHint(later))
      return {};
  return made->getResult(1);
}

SmallVector<Byte, 4> lift(Emitter &emitter, const Number &number, Int amount, unsigned width) {
  if (number.range.lo >= 0)
    return emitter.bytesOf(number, width);
  Byte mask = number.bytes.back();
  Value carry = freshCarry(emitter, mask);
  bool topIsSign =
      Interval{-powerOfTwo(8 * (number.bytes.size() - 1)), maxOfBytes(number.bytes.size() - 1)}
          .contains(number.range);
  if (!topIsSign) {
    Emitter::Result sign = emitter.signOf(mask);
    mask = Byte::of(sign.byte);
    carry = sign.carry;
  }
  SmallVector<Byte, 4> bytes(ArrayRef(number.bytes).take_front(width));
  bytes.resize(width, mask);
  // The carry is set exactly when the mask is, so it can stand for a low byte of 1.
  bool carryIn = static_cast<uint8_t>(amount) == 1 && (carry || width > 1);
  if (carryIn && !carry)
    carry = emitter.create<avr::CpOp>(emitter.use(Byte()), emitter.use(mask));
  SmallVector<Byte, 4> addend =
      maskBytes(emitter, SmallVector<Byte, 4>(width, mask), carryIn ? amount - 1 : amount);
  carry = carryIn ? carry : Value();
  for (auto [byte, added] : llvm::zip(bytes, addend)) {
    if (!carry && added.isZero())
      continue;
    Value left = emitter.use(byte);
    Emitter::Result sum = carry ? emitter.step<avr::AdcOp>(left, emitter.use(added), carry)
                                : emitter.step<avr::AddOp>(left, emitter.use(added));
    byte = Byte::of(sum.byte);
    carry = sum.carry;
  }
  return bytes;
}

} // namespace nttc::isel
