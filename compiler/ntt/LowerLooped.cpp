#include "compiler/ntt/LowerLooped.h"

#include "compiler/math/Modular.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

class LoopedLowering {
public:
  LoopedLowering(Kernel kernel, const LayerGroup &group, LoopNest &nest)
      : kernel(kernel), group(group), nest(nest), transform(describe(kernel.basis())),
        n(kernel.ring().getN()), q(kernel.ring().getQ()) {
    unsigned blocks = partsBefore(stepOf(0));
    walk = {group.layers, blocks, n / 2 / blocks, kernel.isInverse(), repeatsTwiddles()};
  }

  void run(bool closes, const View &source, View &target) {
    Int max = steadyMax(kernel);
    if (source.buffer != target.buffer)
      sweep("copy", source, target, max, 1);
    target.stage = nest.newStage();
    loop(target, max);
    if (closes && kernel.isInverse())
      sweep("scale", View(target), target, kernel.write.getMax(),
            mulMod(transform.inverseScale(), kernel.factor, q));
    else if (closes && max > kernel.write.getMax())
      sweep("reduce", View(target), target, kernel.write.getMax(), 1);
  }

private:
  [[nodiscard]] unsigned stepOf(unsigned layer) const {
    return group.first + (kernel.isInverse() ? group.layers - 1 - layer : layer);
  }
  [[nodiscard]] unsigned partsBefore(unsigned step) { return n / kernel.basis().partSize(step); }

  /// Whether each step's twiddles begin with those of the one before, as they do modulo x^n - 1.
  bool repeatsTwiddles() {
    for (unsigned step = group.first + 1; step < group.first + group.layers; ++step)
      for (unsigned part = 0; part < partsBefore(step - 1); ++part)
        if (transform.twiddle(step, part) != transform.twiddle(step - 1, part))
          return false;
    return true;
  }

  /// Modulo x^n + 1, the inverse's twiddles are the forward's, negated and in reverse. With the
  /// sign left to the butterfly, its falling rows make the very table that the forward has.
  [[nodiscard]] SmallVector<int64_t> twiddles() {
    SmallVector<int64_t> rows(walk.rows());
    unsigned turn = 0;
    std::ignore = walk.all([&](unsigned low, unsigned high, unsigned row) {
      unsigned step = stepOf(turn++ / (n / 2));
      unsigned part = low / (2 * (high - low));
      if (low % (high - low) == 0)
        rows[row] = walk.merges ? residue(-transform.inverseTwiddle(step, part), q)
                                : transform.twiddle(step, part);
      return true;
    });
    return rows;
  }

  void loop(const View &view, Int max) {
    std::string title =
        llvm::formatv("layers {0} to {1}, in a loop", group.first + 1, group.first + group.layers);
    nest.create<zq::SweepOp>(title, walk.turns(), group.layers * n);
    auto loop =
        nest.create<zq::LayersOp>(view.buffer, view.stage, static_cast<uint64_t>(max), walk.layers,
                                  walk.blocks, walk.columns, walk.merges, walk.restarts);
    loop.addBody();
    OpBuilder::InsertionGuard guard(nest.builder);
    nest.builder.setInsertionPointToEnd(loop.getBody());
    const SmallVector<int64_t> unit{1};
    auto load = [&](LayerWalk::Index side) -> Value {
      return nest.create<zq::LoadOp>(view.buffer, loop.getIndex(side), ArrayRef(unit), 0,
                                     view.stage);
    };
    auto store = [&](Value value, LayerWalk::Index side) {
      nest.create<zq::StoreOp>(value, view.buffer, loop.getIndex(side), ArrayRef(unit), 0,
                               view.stage, static_cast<uint64_t>(max));
    };
    SmallVector<int64_t> rows = twiddles();
    Value twiddle = nest.create<zq::TwiddleOp>(loop.getIndex(LayerWalk::Row), ArrayRef(rows));
    Value y = load(LayerWalk::High);
    if (walk.merges) {
      Value x = load(LayerWalk::Low);
      Value difference = nest.create<zq::ModSubOp>(y, x);
      store(nest.create<zq::ModAddOp>(x, y), LayerWalk::Low);
      store(times(difference, twiddle), LayerWalk::High);
    } else {
      Value product = times(y, twiddle);
      Value x = load(LayerWalk::Low);
      store(nest.create<zq::ModSubOp>(x, product), LayerWalk::High);
      store(nest.create<zq::ModAddOp>(x, product), LayerWalk::Low);
    }
  }

  Value times(Value value, Value twiddle) {
    return nest.create<zq::MulTwiddleOp>(value, twiddle, zq::RangeAttr());
  }

  /// What the loop cannot do, since all its layers are alike.
  void sweep(StringRef title, const View &from, View &to, Int max, int64_t factor) {
    nest.create<zq::SweepOp>(title, 0, n);
    to.stage = nest.newStage();
    nest.forEach(to.grid, [&] {
      Value value = nest.load(from, 0);
      nest.store(factor == 1 ? value : times(value, nest.twiddle(factor)), to, 0, max);
    });
  }

  Kernel kernel;
  const LayerGroup &group;
  LoopNest &nest;
  Transform transform;
  unsigned n;
  int64_t q;
  LayerWalk walk;
};

} // namespace

Int steadyMax(Kernel kernel) {
  Int q = kernel.ring().getQ();
  Int room = std::min(maxOfBytes(zq::arithmeticOf(kernel.function).getWidth()),
                      kernel.write.getBuffer().getType().capacity().hi);
  // Only one value of a butterfly then needs a reduction, and both directions multiply operands of
  // the same bytes, for which a twiddle has the same form.
  Int max = std::min(room, kernel.isInverse() ? 2 * q - 1 : maxOfBytes(bytesOf(4 * q)));
  // A lazy result may need no sweep of its own.
  if (kernel.write.getMax() >= 4 * q)
    max = std::min<Int>(max, kernel.write.getMax());
  if (auto input = kernel.function.getArgAttrOfType<zq::RangeAttr>(0, zq::kRangeAttr))
    max = std::max(max, input.getValue().hi);
  return max;
}

void lowerLooped(Kernel kernel, const LayerGroup &group, bool closes, LoopNest &nest, View &source,
                 View &target) {
  LoopedLowering(kernel, group, nest).run(closes, source, target);
  source = target;
}

} // namespace nttc::ntt
