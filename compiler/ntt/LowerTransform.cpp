// Transforms as sweeps over memory.
#include "compiler/math/Modular.h"
#include "compiler/ntt/Butterflies.h"
#include "compiler/ntt/LowerLooped.h"

#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace mlir;

namespace nttc::ntt {
namespace {

/// Two bits of a block's number.
struct BitPair {
  Span low;
  Span high;
};

class TransformLowering {
public:
  TransformLowering(Kernel kernel, LoopNest &nest)
      : kernel(kernel), nest(nest), n(kernel.ring().getN()), q(kernel.ring().getQ()),
        basis(kernel.basis()), transform(describe(basis)),
        target(View::whole(kernel.write.getBuffer())),
        source(View::of(*kernel.function.getOps<ReadOp>().begin())) {}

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
      Int max = isLast ? kernel.write.getMax() : target.type().capacity().hi;
      if (count < groups.size() && groups[count].isLooped())
        max = steadyMax(kernel);
      if (groups.front().isLooped())
        lowerLooped(kernel, groups.front(), isLast, nest, source, target);
      else
        runSweep(groups.take_front(count), max);
      groups = groups.drop_front(count);
    }
    if (permutes && !kernel.isInverse())
      reverseBlockOrder();
  }

private:
  [[nodiscard]] bool endsAtBlocks(const LayerGroup &group) const {
    return group.first + group.layers == basis.getLayers();
  }
  [[nodiscard]] Grid tile(const LayerGroup &group) const { return tileOf(basis, group.first); }

  /// The fewest neighbours that are whole rows and whole blocks.
  [[nodiscard]] Span rowOfBlocks() const {
    return {std::min(n, std::lcm(kRow, basis.blockSize()))};
  }

  [[nodiscard]] unsigned largestTile() const {
    unsigned size = basis.getNatural() ? std::min(n, 4 * rowOfBlocks().count) : 0;
    for (unsigned step = 0; step < basis.getLayers(); ++step)
      size = std::max(size, tileOf(basis, step).size());
    return size;
  }

  /// Runs `body` on the whole polynomial, or on one unpacked tile after another.
  void withWords(const Grid &tile, function_ref<void(View &from, View to)> body) {
    if (!target.isPacked()) {
      body(source, target);
      return;
    }
    if (!tileWords.buffer)
      tileWords = nest.scratch(Span{largestTile()}, q < 65536 ? 65535 : maxOfBytes(4));
    tileWords.grid = tile;
    nest.forEach(target.grid.without(tile), [&] {
      nest.copyRows(source, tileWords, tile);
      body(tileWords, tileWords);
      nest.copyRows(tileWords, source, tile);
    });
  }

  void runSweep(ArrayRef<LayerGroup> groups, Int max) {
    unsigned first = std::min(groups.front().first, groups.back().first);
    unsigned layers = 0;
    unsigned butterflies = 0;
    for (const LayerGroup &group : groups) {
      layers += group.layers;
      butterflies += butterfliesIn(basis, group);
    }
    std::string title = layers == 1 ? "layer " + std::to_string(first + 1)
                                    : "layers " + std::to_string(first + 1) + " to " +
                                          std::to_string(first + layers);
    nest.create<zq::SweepOp>(title, butterflies, n);
    withWords(tile(groups.front()), [&](View &from, View to) {
      for (const LayerGroup &group : groups) {
        to.stage = nest.newStage();
        runGroup(group, from, to, &group == &groups.back() ? max : to.type().capacity().hi);
        from = to;
      }
    });
  }

  void runGroup(const LayerGroup &group, const View &from, const View &to, Int max) {
    Span column = columnOf(basis, group);
    Grid blocks = to.grid.without(column).from(column.extent());
    Grid columns = to.grid.without(column).without(blocks).without(Span{group.unroll});
    Grid inlined = group.twiddles == Twiddles::Inlined ? blocks : Grid();
    Butterflies::Context context{.nest = nest,
                                 .basis = basis,
                                 .transform = transform,
                                 .group = group,
                                 .inverse = kernel.isInverse(),
                                 .scale = mulMod(transform.inverseScale(), kernel.factor, q),
                                 .from = from,
                                 .to = to,
                                 .max = max};
    if (from.type().getFormat() == zq::Format::Signed)
      if (auto range = kernel.function.getArgAttrOfType<zq::RangeAttr>(from.stage, zq::kRangeAttr))
        context.narrow = range.getValue();
    if (EmbedOp embed = kernel.movingEmbed(); embed && group.first == 0) {
      context.embed = embed;
      context.narrow = embed.window();
    }
    for (unsigned block : inlined.indices())
      nest.forEach(blocks.without(inlined), [&] {
        if (group.twiddles == Twiddles::Hoisted && group.first != 0)
          Butterflies(context, block).hoist();
        nest.forEach(columns, [&] {
          for (unsigned neighbour = 0; neighbour < group.unroll; ++neighbour)
            Butterflies(context, block + neighbour).run();
        });
      });
  }

  /// Reversing the bits of a number is exchanging them in pairs, which needs no table. Two pairs in
  /// one sweep move a quarter fewer values, but a tile has room for only one.
  void reverseBlockOrder() {
    SmallVector<BitPair> pairs;
    for (unsigned low = basis.blockSize(), high = n / 2; low < high; low *= 2, high /= 2)
      pairs.push_back({{2, low}, {2, high}});
    size_t perSweep = target.isPacked() ? 1 : 2;
    for (size_t first = 0; first < pairs.size(); first += perSweep)
      exchangeBits(ArrayRef(pairs).drop_front(first).take_front(perSweep));
  }

  void exchangeBits(ArrayRef<BitPair> pairs) {
    Grid bits;
    Grid tile = rowOfBlocks();
    std::string title = "exchange index bits";
    for (auto [low, high] : pairs) {
      title += llvm::formatv("{0} {1} and {2}", bits.size() == 1 ? "" : ",",
                             llvm::Log2_32(low.stride), llvm::Log2_32(high.stride));
      for (Span bit : {low, high}) {
        bits = bits.with(bit);
        tile = bit.stride < rowOfBlocks().count ? tile : tile.with(bit);
      }
    }
    nest.create<zq::SweepOp>(title, 0, n - (n >> pairs.size()));
    withWords(tile, [&](View &words, const View &) {
      nest.forEach(words.grid.without(bits), [&] {
        for (unsigned index : bits.indices())
          if (unsigned partner = exchanged(index, pairs); partner > index)
            swap(words, index, partner);
      });
    });
  }

  static unsigned exchanged(unsigned index, ArrayRef<BitPair> pairs) {
    unsigned partner = 0;
    for (auto [low, high] : pairs)
      partner += index / low.stride % 2 * high.stride + index / high.stride % 2 * low.stride;
    return partner;
  }

  void swap(const View &words, unsigned index, unsigned partner) {
    Value first = nest.load(words, index);
    Value second = nest.load(words, partner);
    nest.store(first, words, partner, words.type().capacity().hi);
    nest.store(second, words, index, words.type().capacity().hi);
  }

  Kernel kernel;
  LoopNest &nest;
  unsigned n;
  int64_t q;
  TransformAttr basis;
  Transform transform;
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
