// Changes of ring: of q, value by value, and of the polynomial, by padding or folding.
#include "compiler/math/Modular.h"
#include "compiler/ntt/LoopNest.h"
#include "compiler/strategies/Routine.h"

#include <numeric>

using namespace mlir;

namespace nttc::ntt {
namespace {

/// A coefficient that is added to another, or subtracted from it, `distance` places below.
struct Source {
  unsigned distance;
  bool isSubtracted;

  bool operator==(const Source &) const = default;
};

using Sources = SmallVector<Source, 3>;

/// For each coefficient of the result, nearest first.
std::vector<Sources> sourcesOf(ResizeOp resize) {
  RingAttr ring = resize.getType().getRing();
  unsigned n = ring.getN();
  std::vector<Sources> sources(n);
  for (unsigned degree = 0; degree < resize.getCount(); ++degree) {
    auto add = [&](unsigned index, bool isSubtracted) {
      sources[index].push_back({degree - index, isSubtracted});
    };
    Wrap wrap = ring.getWrap();
    if (degree < n) {
      add(degree, false);
    } else if (wrap == Wrap::Trinomial && degree >= n + n / 2) {
      add(degree - n - n / 2, true);
    } else {
      add(degree - n, wrap == Wrap::Negacyclic || wrap == Wrap::Trinomial);
      if (wrap == Wrap::Trinomial || wrap == Wrap::NtruPrime)
        add(degree - n + (wrap == Wrap::Trinomial ? n / 2 : 1), false);
    }
  }
  return sources;
}

} // namespace

Value buildPlaceInWindow(EmbedOp embed, Value stored, LoopNest &nest) {
  int64_t q = embed.getValue().getType().getRing().getQ();
  Int low = embed.window().lo;
  auto placeInWindow = [&](ArrayRef<Num> in) {
    if (llvm::isPowerOf2_64(q))
      return (in[0] + residue(-low, q)) & (q - 1);
    Num lowered = in[0] - residue(low, q);
    return lowered.range().lo < 0 ? lowered.lift(q) : lowered;
  };
  return buildRoutine(nest.builder, embed.getLoc(), "embed", "reduction",
                      {{stored, storedRange(embed)}}, placeInWindow);
}

Value buildEmbed(EmbedOp embed, Value stored, LoopNest &nest) {
  if (embed.keeps(storedRange(embed)))
    return stored;
  Value place = buildPlaceInWindow(embed, stored, nest);
  int64_t low = residue(embed.window().lo, embed.getType().getRing().getQ());
  return nest.create<zq::ModAddOp>(place, nest.constant(low));
}

void lowerResize(Kernel kernel, const Plan &plan, LoopNest &nest) {
  auto resize = kernel.write.getValue().getDefiningOp<ResizeOp>();
  auto embed = resize.getValue().getDefiningOp<EmbedOp>();
  View from = View::of((embed ? embed.getValue() : resize.getValue()).getDefiningOp<ReadOp>());
  View to = View::whole(kernel.write.getBuffer());
  to.stage = nest.newStage();
  std::vector<Sources> all = sourcesOf(resize);
  nest.create<zq::SweepOp>(resize.getCount() > all.size() ? "fold" : "pad", 0, all.size());

  auto store = [&](unsigned index) {
    Value sum = all[index].empty() ? nest.constant(0) : Value();
    for (auto [distance, isSubtracted] : all[index]) {
      Value term = nest.load(from, 0, index + distance);
      term = embed ? buildEmbed(embed, term, nest) : term;
      if (sum && isSubtracted)
        sum = nest.create<zq::ModSubOp>(sum, term);
      else
        sum = sum ? nest.create<zq::ModAddOp>(sum, term) : term;
    }
    nest.store(sum, to, 0, kernel.write.getMax(), index);
  };
  // Runs that gather their values alike share a loop.
  size_t run = std::lcm(plan.unroll, std::lcm(from.type().period(), to.type().period()));
  for (size_t start = 0; start < all.size();) {
    auto runAt = [&](size_t index) { return ArrayRef(all).drop_front(index).take_front(run); };
    size_t length = runAt(start).size();
    unsigned turns = 1;
    while (runAt(start + turns * length) == runAt(start))
      ++turns;
    nest.forEach(Span{turns, static_cast<unsigned>(length)},
                 [&] { llvm::for_each(llvm::seq(start, start + length), store); });
    start += turns * length;
  }
}

} // namespace nttc::ntt
