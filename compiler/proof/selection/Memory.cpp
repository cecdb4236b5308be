#include "compiler/proof/selection/Memory.h"

#include "compiler/proof/Remembered.h"

using namespace mlir;

namespace nttc::proof {

template <typename Access>
static Element elementOf(Access access) {
  return Element::of(access.getBuffer(), access.getIndices(), access.getStrides(),
                     access.getOffset());
}

/// Buffers are the same object or apart, and never overlap in part. A window may lie anywhere.
static bool areApart(const Element &a, const Element &b) {
  if (a.buffer.getDefiningOp<zq::WindowOp>() || b.buffer.getDefiningOp<zq::WindowOp>())
    return false;
  return !mayAlias(a.buffer, b.buffer) || (a.buffer == b.buffer && a.row != b.row) ||
         (a.first.strides == b.first.strides && a.index != b.index);
}

Address Address::of(Value buffer, ValueRange indices, ArrayRef<int64_t> strides, int64_t offset) {
  Address address{buffer.getAsOpaquePointer(), {}, offset};
  for (auto [index, stride] : llvm::zip_equal(indices, strides))
    if (stride != 0)
      address.strides.emplace_back(index.getAsOpaquePointer(), stride);
  llvm::sort(address.strides);
  return address;
}

Element Element::of(TypedValue<zq::BufferType> buffer, ValueRange indices,
                    ArrayRef<int64_t> strides, int64_t offset) {
  zq::BufferType type = buffer.getType();
  bool isPlanar = type.getFormat() == zq::Format::Planes;
  unsigned bits = type.getSize() * (type.getFormat() == zq::Format::Bits ? 1 : 8);
  int64_t distance = isPlanar ? 8 : bits;
  // The dialect's verifier holds strides to whole bytes.
  auto inBytes = llvm::map_to_vector(strides, [&](int64_t each) { return each * distance / 8; });
  unsigned row = offset / type.getCount();
  int64_t index = offset % type.getCount();
  int64_t start = row * llvm::divideCeil(type.getCount() * bits, 8) + index * distance / 8;
  return {buffer,
          Address::of(buffer, indices, inBytes, start),
          isPlanar ? type.getCount() : 1,
          static_cast<unsigned>(index * distance % 8),
          bits,
          row,
          index};
}

Address Element::byte(unsigned number) const {
  return {first.buffer, first.strides, first.offset + number * pitch};
}

bool Element::ownsLastByte(unsigned count) const {
  return (phase + count * bits) % 8 == 0 || index + count == buffer.getType().getCount();
}

Node Memory::read(const Address &address) {
  Node byte = bytes.unknown();
  reads[address] = {byte, completeStores()};
  return byte;
}

LogicalResult Memory::load(zq::LoadOp load, const Digits &digits) {
  Element element = elementOf(load);
  auto wanted = [&](unsigned place) -> std::optional<Bit> {
    if (place >= element.bits)
      return element.buffer.getType().getFormat() == zq::Format::Signed ? std::nullopt
                                                                        : std::optional(Bit());
    auto read = reads.find(element.byte((element.phase + place) / 8));
    if (read == reads.end() ||
        !llvm::all_of(ArrayRef(stores).drop_front(read->second.seenStores),
                      [&](const Element &stored) { return areApart(stored, element); }))
      return std::nullopt;
    return bytes.bit(read->second.byte, (element.phase + place) % 8);
  };
  // A value may be shifted on from what an earlier load left of its byte.
  bytes.recallBits();
  if (!numbers.haveBits(digits, wanted))
    return refuse(load) << "the bytes that are read are not those of element " << load.getOffset();
  return success();
}

/// Whether the bytes of each element from `from` up are zero on entry and in every store.
bool Memory::staysZero(TypedValue<zq::BufferType> buffer, unsigned from) {
  if (zeroFrom.contains({buffer, from}))
    return true;
  Range allowed{0, Integer::bit(8 * from) - 1};
  auto keepsZero = [&](Operation *user) {
    auto store = dyn_cast<zq::StoreOp>(user);
    return store ? allowed.contains(*recordedRange(sourceOf(store.getValue()).getDefiningOp()))
                 : isa<zq::LoadOp, zq::LayersOp>(user);
  };
  std::optional<Range> entry = entryRange(buffer);
  return entry && allowed.contains(*entry) && llvm::all_of(buffer.getUsers(), keepsZero) &&
         zeroFrom.insert({buffer, from}).second;
}

LogicalResult Memory::store(zq::StoreOp store, const Digits &digits) {
  Element element = elementOf(store);
  Number value = numbers.of(store.getValue());
  if (!rangeOf(element.buffer.getType().capacity()).contains(value.range))
    return refuse(store) << "an element cannot hold " << value.range.str();
  Polynomial exact = value.exact * Integer::bit(element.phase);
  Range range = value.range * Range::of(Integer::bit(element.phase));
  size_t oldest = stores.size();
  Node begun = Bytes::constant(0);
  if (element.phase != 0) {
    if (owed.size() != 1 || owed.front().address != element.first ||
        owed.front().bits != element.phase)
      return refuse(store) << "element " << store.getOffset() << " does not go on from the last";
    exact.add(bytes.value(owed.front().byte));
    range = range + bytes.range(owed.front().byte);
    oldest = owed.front().store;
    begun = owed.front().byte;
    owed.clear();
  }
  unsigned end = element.phase + element.bits;
  bool isPacked = element.buffer.getType().getFormat() == zq::Format::Bits;
  if (!owed.empty())
    return refuse(store) << "a byte of the store before element " << store.getOffset()
                         << " is not written";
  if (digits.size() != (end + 7) / 8 &&
      (isPacked || 8 * digits.size() > end || !staysZero(element.buffer, digits.size())))
    return refuse(store) << "element " << store.getOffset() << " gets " << digits.size()
                         << " bytes";
  // A field of a string of bits may be gathered straight from the bytes that were read.
  auto isGathered = [&] {
    bytes.recallBits();
    return isPacked && numbers.haveBits(digits, [&](unsigned place) {
      return place < element.phase ? bytes.bit(begun, place)
                                   : numbers.bitOf(value, place - element.phase);
    });
  };
  if (!numbers.areDigitsOf(digits, exact, range) && !isGathered())
    return refuse(store) << "the bytes for element " << store.getOffset() << " are not its value";
  numbers.conclude(digits, range);
  for (auto [number, digit] : llvm::enumerate(digits)) {
    unsigned bits = element.ownsLastByte(1) ? 8 : std::min<unsigned>(8, end - 8 * number);
    owed.push_back({element.byte(number), digit, bits, number == 0 ? oldest : stores.size()});
  }
  stores.push_back(element);
  return success();
}

LogicalResult Memory::write(Operation *op, const Address &address, Node byte) {
  if (owed.empty() || owed.front().address != address || owed.front().bits != 8)
    return refuse(op) << "it writes at offset " << address.offset << ", where no store is due";
  if (!bytes.isSame(byte, owed.front().byte))
    return refuse(op) << "it writes another byte than the store's at offset " << address.offset;
  owed.pop_front();
  return success();
}

LogicalResult Memory::settle(Operation *op) {
  if (!owed.empty())
    return refuse(op) << "the byte at offset " << owed.front().address.offset << " is not written";
  reads.clear();
  stores.clear();
  return success();
}

} // namespace nttc::proof
