#include "compiler/isel/Hints.h"
#include "compiler/isel/Memory.h"

using namespace mlir;

namespace nttc::isel {

Address RamAccess::locate(Value buffer, ValueRange indices, ArrayRef<int64_t> strides,
                          uint64_t element) const {
  auto type = cast<zq::BufferType>(buffer.getType());
  bool isPlanar = type.getFormat() == zq::Format::Planes;
  int64_t bits = type.getSize();
  if (type.getFormat() != zq::Format::Bits)
    bits = isPlanar ? 8 : 8 * bits;
  int64_t start = static_cast<int64_t>(element % type.getCount() * bits +
                                       element / type.getCount() * 8 * type.single().byteSize());
  Address address{.base = mapping.lookup(buffer),
                  .offset = start / 8,
                  .pitch = isPlanar ? type.getCount() : 1,
                  .phase = static_cast<unsigned>(start % 8)};
  for (auto [index, stride] : llvm::zip(indices, strides)) {
    if (stride == 0)
      continue;
    address.indices.push_back(mapping.lookup(index));
    address.strides.push_back(stride * bits / 8);
  }
  return address;
}

Byte RamAccess::read(const Address &address, unsigned byte) {
  return Byte::of(emitter.create<avr::ReadOp>(address.base, address.indices,
                                              ArrayRef(address.strides),
                                              address.offset + byte * address.pitch));
}

void RamAccess::write(const Byte &value, const Address &address, unsigned byte) {
  emitter.create<avr::WriteOp>(emitter.use(value), address.base, address.indices,
                               ArrayRef(address.strides), address.offset + byte * address.pitch);
}

SmallVector<Byte, 4> RamAccess::load(zq::LoadOp load, unsigned width, MovedBits &moved) {
  zq::BufferType type = load.getBuffer().getType();
  Address address =
      locate(load.getBuffer(), load.getIndices(), load.getStrides(), load.getOffset());
  SmallVector<Byte, 4> bytes;
  if (type.getFormat() != zq::Format::Bits) {
    for (unsigned byte = 0; byte < width; ++byte)
      bytes.push_back(read(address, byte));
    return bytes;
  }
  unsigned end = address.phase + std::min(type.getSize(), 8 * width);
  auto &[lastAddress, lastByte, lastShifted] =
      lastRead[{address.base, load.getOffset() / type.getCount()}];
  if (lastAddress.base && lastAddress.offset == address.offset &&
      lastAddress.indices == address.indices && lastAddress.strides == address.strides)
    bytes.push_back(lastByte);
  // Where values share a byte evenly, each is one short shift from the one before.
  const bool goesOn = !bytes.empty() && 8 % type.getSize() == 0 &&
                      lastAddress.phase + type.getSize() == address.phase;
  while (8 * bytes.size() < end)
    bytes.push_back(read(address, bytes.size()));
  lastAddress = address;
  lastAddress.offset += static_cast<int64_t>(bytes.size()) - 1;
  lastByte = bytes.back();
  for (unsigned place = address.phase; place < end; ++place)
    moved.push_back({bytes[place / 8].value, place % 8});
  if (goesOn)
    bytes.front() = lastShifted;
  Number raw{bytes, {0, maxOfBytes(bytes.size())}};
  bytes = shiftRight(emitter, raw, goesOn ? type.getSize() : address.phase, width);
  lastShifted = bytes.front();
  if (end % 8 == 0)
    return bytes;
  // One mask can also clear what a swap has brought round.
  if (auto cleared = bytes.front().value.getDefiningOp<avr::AndiOp>();
      cleared && (type.capacity().hi & ~Int{cleared.getImm()}) == 0)
    bytes.front() = Byte::of(cleared.getLhs());
  return maskBytes(emitter, bytes, type.capacity().hi);
}

/// The unfinished byte's `phase` bits, and above them the value's, up to bit `end`.
SmallVector<Byte, 4> RamAccess::pack(const Number &value, unsigned phase, unsigned end) {
  MovedBits bits = std::exchange(unfinishedBits, {});
  if (value.moved.empty() || bits.size() != phase || (phase == 0 && end % 8 == 0)) {
    Sum joined(emitter, (end + 7) / 8);
    if (unfinished && unfinished->second.isConstant)
      joined.add(Number::constant(unfinished->second.max));
    else if (unfinished)
      joined.add(Number::of(unfinished->second, {0, powerOfTwo(phase) - 1}));
    joined.addProduct(value, Number::constant(powerOfTwo(phase)));
    return joined.emit();
  }
  llvm::append_range(bits, value.moved);
  bits.resize(end);
  unfinishedBits.assign(bits.end() - end % 8, bits.end());
  SmallVector<Byte, 4> bytes;
  for (unsigned start = 0; start < end; start += 8)
    bytes.push_back(gather(emitter, ArrayRef(bits).drop_front(start).take_front(8)));
  return bytes;
}

void RamAccess::store(zq::StoreOp store, const Number &value, unsigned width) {
  zq::BufferType type = store.getBuffer().getType();
  Address address =
      locate(store.getBuffer(), store.getIndices(), store.getStrides(), store.getOffset());
  if (type.getFormat() != zq::Format::Bits) {
    SmallVector<Byte, 4> bytes = emitter.bytesOf(value, width);
    if (emitter.hints)
      emitter.hints->digits(store, bytes);
    for (auto [index, byte] : llvm::enumerate(bytes))
      write(byte, address, index);
    return;
  }
  unsigned end = address.phase + type.getSize();
  SmallVector<Byte, 4> bytes = pack(value, address.phase, end);
  if (emitter.hints)
    emitter.hints->digits(store, bytes);
  for (unsigned index = 0; index < end / 8; ++index)
    write(bytes[index], address, index);
  address.offset += end / 8;
  unfinished = end % 8 == 0 ? std::nullopt : std::optional(std::pair(address, bytes.back()));
}

Value RamAccess::slice(zq::SliceOp slice) {
  Address address = locate(slice.getBuffer(), {}, {}, slice.getOffset());
  return emitter.create<avr::OffsetOp>(address.base, address.indices, ArrayRef(address.strides),
                                       address.offset);
}

Value RamAccess::window(zq::WindowOp window, const Number &distance) {
  Address address =
      locate(window.getBuffer(), window.getIndices(), window.getStrides(), window.getOffset());
  SmallVector<Byte, 4> bytes = emitter.bytesOf(distance, 2);
  Value low = emitter.use(bytes[0]);
  Value high = emitter.use(bytes[1]);
  return emitter.create<avr::WindowOp>(address.base, low, high,
                                       static_cast<uint32_t>(distance.range.hi), address.indices,
                                       ArrayRef(address.strides), address.offset);
}

void RamAccess::finish() {
  if (unfinished)
    write(unfinished->second, unfinished->first, 0);
}

void RamAccess::addBits(zq::AddBitsOp sum) {
  auto addressOf = [&](Value buffer, int64_t offset) {
    return locate(buffer, sum.getIndices(), sum.getStrides(), offset);
  };
  Value total;
  for (auto [buffer, offset] : llvm::zip(sum.getSources(), sum.getOffsets())) {
    Value byte = emitter.use(read(addressOf(buffer, offset), 0));
    total = total ? emitter.create<avr::EorOp>(total, byte) : byte;
  }
  write(Byte::of(total), addressOf(sum.getTarget(), sum.getOffsets().back()), 0);
}

void RamAccess::copy(zq::CopyOp copy) {
  auto pointer = [&](Value buffer, ArrayRef<int64_t> strides, uint64_t element) -> Value {
    Address address = locate(buffer, copy.getIndices(), strides, element);
    return emitter.create<avr::OffsetOp>(address.base, address.indices, ArrayRef(address.strides),
                                         address.offset);
  };
  Value target = pointer(copy.getTarget(), copy.getTargetStrides(), copy.getTargetOffset());
  Value source = pointer(copy.getSource(), copy.getSourceStrides(), copy.getSourceOffset());
  emitter.create<avr::CallOp>(copy.getCallee().value_or(""), ValueRange{target, source});
}

} // namespace nttc::isel
