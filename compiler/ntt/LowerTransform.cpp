// Transforms as sweeps over memory. The forward one uses Cooley-Tukey butterflies and the inverse
// Gentleman-Sande, so that bit-reversed order needs no permutation.
#include "compiler/math/Modular.h"
#include "compiler/ntt/LoopNest.h"
#include "compiler/strategies/Routine.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

/// The butterflies of one group of layers, on the coefficients of one column.
class Butterflies {
public:
  struct Context {
    LoopNest &nest;
    RingAttr ring;
    const Transform &transform;
    bool inverse;
    /// What the inverse multiplies by in the end.
    int64_t scale;
    /// The index bits that the group's layers pair.
    unsigned bits;
    View from;
    View to;
    Int max;
    /// The bounds of the input, if it is signed bytes.
    std::optional<Interval> narrow;
    /// Twiddles that are read from flash, by layer bit and position.
    std::map<std::pair<unsigned, unsigned>, Value> twiddles;
  };

  Butterflies(Context &context, unsigned base)
      : group(context), nest(context.nest), location(nest.location), base(base) {}

  void run() {
    unsigned top = std::bit_floor(group.bits);
    if (group.inverse)
      merge(top, 0);
    else
      split(top, 0);
    nest.location = location;
  }

  /// Creates the twiddles here, so that loops opened later find them.
  void hoist() {
    for (unsigned bit = std::bit_floor(group.bits); (bit & group.bits) != 0; bit >>= 1)
      for (unsigned at : valuesOf(group.bits & above(bit)))
        twiddle(bit, at, 1);
  }

private:
  static unsigned above(unsigned bit) { return ~(2 * bit - 1); }
  [[nodiscard]] unsigned below(unsigned bit) const { return group.bits & (bit - 1); }

  [[nodiscard]] int64_t factor(unsigned bit, unsigned index) const {
    unsigned step = group.ring.indexBits() - 1 - llvm::Log2_32(bit);
    unsigned part = index / (2 * bit);
    return group.inverse ? group.transform.inverseTwiddle(step, part)
                         : group.transform.twiddle(step, part);
  }

  Value twiddle(unsigned bit, unsigned at, int64_t scale) {
    std::pair key{bit, (base | at) & above(bit)};
    if (Value known = group.twiddles[key])
      return known;
    Value made = nest.twiddle(above(bit), base | at, [&](unsigned index) {
      return mulMod(factor(bit, index), scale, group.ring.getQ());
    });
    // A constant is made anew for each use, so that each can be oriented alone.
    if (!made.getDefiningOp<zq::TwiddleOp>().getIndices().empty())
      group.twiddles[key] = made;
    return made;
  }

  /// The listing names each butterfly after the location of its ops.
  void name(unsigned bit, unsigned low) {
    unsigned layer = group.ring.indexBits() - llvm::Log2_32(bit);
    std::string text = llvm::formatv("layer {0}: butterfly on a[i + {1}] and a[i + {2}]", layer,
                                     base | low, base | low | bit);
    nest.location = NameLoc::get(nest.builder.getStringAttr(text), location);
  }

  Value withRole(Value value) {
    constexpr int64_t kRolesPerSweep = 1000;
    value.getDefiningOp()->setAttr(
        zq::kRoleAttr, nest.builder.getI64IntegerAttr(group.to.stage * kRolesPerSweep + roles++));
    return value;
  }

  template <typename Op>
  Value apply(Value lhs, Value rhs) {
    return withRole(nest.create<Op>(lhs, rhs));
  }

  Value times(Value value, Value factor) {
    return withRole(nest.create<zq::MulTwiddleOp>(value, factor, zq::RangeAttr()));
  }

  Value get(unsigned at) {
    Value &value = values[at];
    if (!value)
      value = withRole(nest.load(group.from, base | at));
    return value;
  }

  void put(unsigned at) { nest.store(values.at(at), group.to, base | at, group.max); }

  /// A signed byte plus its bound is one unsigned byte, which takes half the multiplications. What
  /// that adds to the product is a constant, since the first layer has one twiddle.
  Value timesNarrow(Value value, unsigned bit, Interval range) {
    Value raised =
        buildRoutine(nest.builder, nest.location, "make a small value unsigned", "addition",
                     {{value, range}}, [&](ArrayRef<Num> in) { return in[0] - range.lo; });
    Value product = times(raised, twiddle(bit, 0, 1));
    return apply<zq::ModAddOp>(
        product, nest.constant(residue(range.lo * factor(bit, 0), group.ring.getQ())));
  }

  /// Depth first, so that each twiddle is used in one run and results leave early.
  void split(unsigned bit, unsigned start) {
    for (unsigned column : valuesOf(below(bit))) {
      unsigned low = start | column;
      unsigned high = low | bit;
      name(bit, low);
      Value y = get(high);
      Value product = group.narrow && (group.bits & above(bit)) == 0
                          ? timesNarrow(y, bit, *group.narrow)
                          : times(y, twiddle(bit, start, 1));
      Value x = get(low);
      values[high] = apply<zq::ModSubOp>(x, product);
      values[low] = apply<zq::ModAddOp>(x, product);
    }
    for (unsigned half : {start, start | bit}) {
      if (below(bit) != 0)
        split(bit / 2, half);
      else
        put(half);
    }
  }

  /// The last sweep also divides by 2^layers: each value takes that factor with its first twiddle,
  /// and only the one that meets none needs a multiplication of its own.
  void merge(unsigned bit, unsigned start) {
    if (below(bit) != 0)
      for (unsigned half : {start, start | bit})
        merge(bit / 2, half);
    bool isLastSweep = (group.bits & group.ring.getN() / 2) != 0;
    bool isLastLayer = (group.bits & above(bit)) == 0;
    int64_t scale = isLastSweep ? group.scale : 1;
    for (unsigned column : valuesOf(below(bit))) {
      unsigned low = start | column;
      unsigned high = low | bit;
      name(bit, low);
      Value x = get(low);
      Value y = get(high);
      Value difference = apply<zq::ModSubOp>(x, y);
      values[low] = apply<zq::ModAddOp>(x, y);
      if (isLastLayer && isLastSweep && column == 0)
        values[low] = times(values.at(low), nest.twiddle(scale));
      if (isLastLayer)
        put(low);
      values[high] = times(difference, twiddle(bit, start, column == 0 ? scale : 1));
      if (isLastLayer)
        put(high);
    }
  }

  Context &group;
  LoopNest &nest;
  Location location;
  unsigned base;
  std::map<unsigned, Value> values;
  int64_t roles = 0;
};

struct BitPair {
  unsigned low;
  unsigned high;
};

class TransformLowering {
public:
  TransformLowering(Kernel kernel, LoopNest &nest)
      : kernel(kernel), nest(nest), ring(kernel.ring()), basis(kernel.basis()),
        transform(describe(basis)), all(ring.getN() - 1),
        target(View::whole(kernel.write.getBuffer())),
        source(View::of(kernel.transform->getOperand(0).getDefiningOp<ReadOp>())) {}

  void run(ArrayRef<LayerGroup> groups) {
    // The tuner also lowers single sweeps from the middle of a transform, to count their cycles.
    bool opens = kernel.isInverse() ? endsAtBlocks(groups.front()) : groups.front().first == 0;
    bool closes = kernel.isInverse() ? groups.back().first == 0 : endsAtBlocks(groups.back());
    bool permutes = basis.getNatural() && opens && closes;
    if (!opens)
      source = target;
    if (permutes && kernel.isInverse())
      reverseBlockOrder();
    while (!groups.empty()) {
      size_t count = 1;
      while (target.isPacked() && count < groups.size() && tile(groups[count]) == tile(groups[0]))
        ++count;
      bool isLast = closes && count == groups.size();
      runSweep(groups.take_front(count),
               isLast ? kernel.write.getMax() : target.type().capacity().hi);
      groups = groups.drop_front(count);
    }
    if (permutes && !kernel.isInverse())
      reverseBlockOrder();
  }

private:
  [[nodiscard]] bool endsAtBlocks(const LayerGroup &group) const {
    return group.first + group.layers == basis.getLayers();
  }
  [[nodiscard]] unsigned bitsOf(const LayerGroup &group) const {
    return (all >> group.first) & ~(all >> (group.first + group.layers));
  }
  [[nodiscard]] unsigned tile(const LayerGroup &group) const {
    return tileOf(ring.indexBits() - 1 - group.first, ring.getN());
  }

  /// Runs `body` on the whole polynomial, or on one unpacked tile after another.
  void withWords(unsigned tileBits, function_ref<void(View &from, View to)> body) {
    if (!target.isPacked()) {
      body(source, target);
      return;
    }
    if (!tileWords.buffer)
      tileWords = nest.scratch(tileOf(0, ring.getN()), ring.getQ() < 65536 ? 65535 : maxOfBytes(4));
    tileWords.bits = tileBits;
    nest.forEach(all & ~tileBits, [&] {
      nest.copyRows(source, tileWords, tileBits);
      body(tileWords, tileWords);
      nest.copyRows(tileWords, source, tileBits);
    });
  }

  void runSweep(ArrayRef<LayerGroup> groups, Int max) {
    unsigned first = std::min(groups.front().first, groups.back().first);
    unsigned layers = 0;
    for (const LayerGroup &group : groups)
      layers += group.layers;
    std::string title = layers == 1 ? "layer " + std::to_string(first + 1)
                                    : "layers " + std::to_string(first + 1) + " to " +
                                          std::to_string(first + layers);
    nest.create<zq::SweepOp>(title, layers * ring.getN() / 2, ring.getN());
    withWords(tile(groups.front()), [&](View &from, View to) {
      for (const LayerGroup &group : groups) {
        to.stage = nest.newStage();
        runGroup(group, from, to, &group == &groups.back() ? max : to.type().capacity().hi);
        from = to;
      }
    });
  }

  void runGroup(const LayerGroup &group, const View &from, const View &to, Int max) {
    unsigned bits = bitsOf(group);
    unsigned columns = to.bits & ((bits & -bits) - 1);
    unsigned blocks = to.bits & ~bits & ~columns;
    unsigned unrolled = group.unroll - 1;
    unsigned inlined = group.twiddles == Twiddles::Inlined ? blocks : 0;
    Butterflies::Context context{nest,
                                 ring,
                                 transform,
                                 kernel.isInverse(),
                                 mulMod(transform.inverseScale(), kernel.factor, ring.getQ()),
                                 bits,
                                 from,
                                 to,
                                 max,
                                 std::nullopt,
                                 {}};
    if (from.type().getFormat() == zq::Format::Signed)
      if (auto range = kernel.function.getArgAttrOfType<zq::RangeAttr>(from.stage, zq::kRangeAttr))
        context.narrow = range.getValue();
    for (unsigned block : valuesOf(inlined))
      nest.forEach(blocks & ~inlined, [&] {
        if (group.twiddles == Twiddles::Hoisted && group.first != 0)
          Butterflies(context, block).hoist();
        nest.forEach(columns & ~unrolled, [&] {
          for (unsigned column : valuesOf(unrolled))
            Butterflies(context, block | column).run();
        });
      });
  }

  /// Reversing the bits of an index is exchanging them in pairs, which needs no table. Two pairs in
  /// one sweep move a quarter fewer values, but a tile has room for only one.
  void reverseBlockOrder() {
    SmallVector<BitPair> pairs;
    for (unsigned low = basis.blockSize(), high = ring.getN() / 2; low < high; low *= 2, high /= 2)
      pairs.push_back({low, high});
    size_t perSweep = target.isPacked() ? 1 : 2;
    for (size_t first = 0; first < pairs.size(); first += perSweep)
      exchangeBits(ArrayRef(pairs).drop_front(first).take_front(perSweep));
  }

  void exchangeBits(ArrayRef<BitPair> pairs) {
    unsigned bits = 0;
    std::string title = "exchange index bits";
    for (auto [low, high] : pairs) {
      title += llvm::formatv("{0} {1} and {2}", bits == 0 ? "" : ",", llvm::Log2_32(low),
                             llvm::Log2_32(high));
      bits |= low | high;
    }
    nest.create<zq::SweepOp>(title, 0, ring.getN() - (ring.getN() >> pairs.size()));
    withWords((7 | bits) & all, [&](View &words, const View &) {
      nest.forEach(words.bits & ~bits, [&] {
        for (unsigned index : valuesOf(bits)) {
          unsigned partner = index;
          for (auto [low, high] : pairs)
            partner ^= std::has_single_bit(index & (low | high)) ? low | high : 0;
          if (partner <= index)
            continue;
          Value first = nest.load(words, index);
          Value second = nest.load(words, partner);
          nest.store(first, words, partner, words.type().capacity().hi);
          nest.store(second, words, index, words.type().capacity().hi);
        }
      });
    });
  }

  Kernel kernel;
  LoopNest &nest;
  RingAttr ring;
  TransformAttr basis;
  Transform transform;
  unsigned all;
  View target;
  /// Where the polynomial is now.
  View source;
  View tileWords;
};

} // namespace

void lowerTransform(Kernel kernel, const Plan &plan, LoopNest &nest) {
  TransformLowering(kernel, nest).run(plan.groups);
}

} // namespace nttc::ntt
