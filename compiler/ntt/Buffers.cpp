#include "compiler/ntt/Buffers.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

/// In bytes: the two sizes of a word in C.
constexpr unsigned kShortWord = 2;
constexpr unsigned kLongWord = 4;

/// A tight bound is cheap to keep where its bytes hold so many times q.
constexpr Int kLeastRoom = 16;
/// So many folded values, and so many results of an inverse, can then be added within those bytes.
constexpr Int kFoldedAddends = 2;
constexpr Int kInverseAddends = 4;

} // namespace

/// The caller may pass one object as an argument and as the result. A result that is a row can only
/// be a whole row.
bool Buffers::mayBeResult(const Home &home) {
  if (!isa<BlockArgument>(home.buffer))
    return false;
  auto element = result().getDefiningOp<zq::ElementOp>();
  if (!element)
    return home.type() == result().getType();
  return home.buffer.getType() == element.getArray().getType() &&
         home.element == element.getNumber();
}

bool Buffers::overwritesArgument() {
  Value delivered = homes.contains(root()) ? Value() : root();
  return llvm::any_of(llvm::drop_begin(writes), [&](WriteOp later) {
    return llvm::any_of(homes.sources(later.getValue(), delivered),
                        [&](Value source) { return mayBeResult(homes.at(source)); });
  });
}

/// The spec's layout where that suits the ring, and otherwise plain words.
zq::BufferType Buffers::temporaryFor(Value value, Needs needs) const {
  RingAttr ring = ringOf(value);
  const unsigned wordBytes = bytesOf(ring.getQ()) <= kShortWord ? kShortWord : kLongWord;
  unsigned size = isPacked(layout) ? bitsOf(ring.getQ()) : wordBytes;
  // Only the layout `bytes` has an odd size.
  if (layout.getFormat() == zq::Format::Words && layout.getSize() % kShortWord != 0)
    size = bytesOf(ring.getQ() - 1);
  const bool needsWords =
      !isAddressable(layout) && (needs.isAddressable || isa<ConvolveOp>(value.getDefiningOp()));
  if (layout.getCount() == ring.getN() && layout.getSize() == size && !needsWords)
    return layout;
  return zq::BufferType::get(ring.getContext(), ring.getN(), zq::Format::Words, wordBytes);
}

Int Buffers::limitOf(Value value) {
  zq::BufferType type = temporaryFor(value);
  if (isPacked(type) || llvm::any_of(value.getUsers(), llvm::IsaPred<EmbedOp, ConvolveOp>))
    return ringOf(value).getQ() - 1;
  return std::min(type.capacity().hi, tightBoundOf(value).value_or(type.capacity().hi));
}

Int Buffers::maxOf(Value value) {
  const Int limit = limitOf(value);
  // A signed result is centred in a step of its own.
  const bool isWritten = value == root() && result().getType().getFormat() != zq::Format::Signed;
  return isWritten ? std::min<Int>(limit, writes.front().getMax()) : limit;
}

/// For the steps of lifting, a bound that costs little to keep and spares the next step a byte.
std::optional<Int> Buffers::tightBoundOf(Value value) {
  const int64_t q = ringOf(value).getQ();
  auto resize = value.getDefiningOp<ResizeOp>();
  if (resize && ringOf(resize.getValue()).getN() < ringOf(value).getN()) {
    auto embed = resize.getValue().getDefiningOp<EmbedOp>();
    return q + (embed ? ringOf(embed.getValue()).getQ() : q);
  }
  const Int held = maxOfBytes(widthsFor(q).front());
  if (q == ringOf(root()).getQ() || held < kLeastRoom * q)
    return std::nullopt;
  if (resize)
    return held / kFoldedAddends;
  auto scale = value.getDefiningOp<ScaleOp>();
  Value unscaled = scale ? scale.getValue() : value;
  return unscaled.getDefiningOp<InverseOp>() ? std::optional(held / kInverseAddends) : std::nullopt;
}

/// The buffers that are still read once `value` exists.
DenseSet<Value> Buffers::neededAfter(Value value) {
  DenseSet<Value> needed;
  for (WriteOp write : writes) {
    for (Value source : homes.sources(write.getValue(), value)) {
      const Home &home = homes.at(source);
      needed.insert(home.buffer);
      if (mayBeResult(home))
        needed.insert(result());
    }
  }
  return needed;
}

Value Buffers::find(Value value, Needs needs) {
  zq::BufferType type = temporaryFor(value, needs);
  DenseSet<Value> needed = neededAfter(needs.isApart ? Value() : value);
  // What later writes may take must outlast this one.
  auto takesValue = [&](WriteOp later) {
    return homes.pendingFor(later.getValue()).contains(value);
  };
  if (llvm::any_of(llvm::drop_begin(writes), takesValue))
    needed.insert(result());
  SmallVector<Value> candidates;
  if (value == root())
    candidates.push_back(result());
  for (Value source : homes.sources(value))
    if (Value buffer = homes.at(source).buffer;
        buffer == result() || llvm::is_contained(temporaries, buffer))
      candidates.push_back(buffer);
  candidates.push_back(result());
  llvm::append_range(candidates, temporaries);
  for (Value candidate : candidates)
    if (candidate.getType() == type && !needed.contains(candidate))
      return candidate;
  return temporaries.emplace_back(allocate(type));
}

Value Buffers::allocate(zq::BufferType type) {
  OpBuilder entry = OpBuilder::atBlockBegin(&function.front());
  return zq::ScratchOp::create(entry, function.getLoc(), type);
}

} // namespace nttc::ntt
