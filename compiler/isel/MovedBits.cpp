#include "compiler/isel/Bytes.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace nttc::isel {
namespace {

constexpr int kNibble = 4;

/// Moves the `kept` bits of a byte up by `distance` to where they are wanted, and clears all
/// others.
Value moveBits(Emitter &emitter, Value byte, int distance, uint8_t kept) {
  uint8_t possible = UINT8_MAX;
  if (std::abs(distance) >= kNibble) {
    byte = emitter.step<avr::SwapOp>(byte).byte;
    distance += distance < 0 ? kNibble : -kNibble;
  }
  for (; distance > 0; --distance, possible <<= 1)
    byte = emitter.step<avr::LslOp>(byte).byte;
  for (; distance < 0; ++distance, possible >>= 1)
    byte = emitter.step<avr::LsrOp>(byte).byte;
  return possible == kept ? byte : emitter.step<avr::AndiOp>(byte, kept).byte;
}

} // namespace

Byte gather(Emitter &emitter, ArrayRef<MovedBit> bits) {
  llvm::MapVector<std::pair<Value, int>, uint8_t> fields;
  for (auto [place, bit] : llvm::enumerate(bits))
    if (bit.byte)
      fields[{bit.byte, static_cast<int>(place - bit.place)}] |= 1U << place;
  Byte joined;
  for (auto [source, kept] : fields) {
    Value field = moveBits(emitter, source.first, source.second, kept);
    joined = Byte::of(joined.value ? emitter.step<avr::OrOp>(field, joined.value).byte : field,
                      joined.max | kept);
  }
  return joined;
}

} // namespace nttc::isel
