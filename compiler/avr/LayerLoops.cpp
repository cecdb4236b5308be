#include "compiler/avr/LayerLoops.h"

using namespace mlir;

namespace nttc::avr {
namespace {

using Bytes = SmallVector<Value, 2>;

/// A counter that starts at zero counts 256 turns.
unsigned counterBytes(unsigned most) { return most > 256 ? 2 : 1; }
unsigned valueBytes(unsigned most) { return most >= 256 ? 2 : 1; }

class LayerLoops {
public:
  LayerLoops(OpBuilder &builder, LayersOp layers, const LayerCursors &cursors,
             const LayerSteps &steps)
      : builder(builder), layers(layers), walk(layers.getWalk()), cursors(cursors), steps(steps) {}

  void run() {
    const unsigned mostBlocks = walk.mostBlocks();
    blocks = constant(walk.blocks, walk.merges ? valueBytes(mostBlocks) : counterBytes(mostBlocks));
    columns = constant(walk.columns, valueBytes(walk.mostColumns()));
    SmallVector<CarriedBytes *> carried{cursors.low, &blocks, &columns};
    if (!walk.restarts) {
      steps.startRows();
      llvm::append_range(carried, cursors.rows);
    }
    repeat("each layer", constant(walk.layers, 1), 1, walk.layers, carried, [&] { runLayer(); });
  }

private:
  template <typename Op, typename... Args>
  Op make(Args &&...args) {
    Op op = Op::create(builder, layers.getLoc(), std::forward<Args>(args)...);
    op->setDiscardableAttr(kActivityAttr, builder.getStringAttr("loops"));
    return op;
  }

  Bytes constant(unsigned value, unsigned size) {
    Bytes bytes;
    for (; bytes.size() < size; value >>= 8)
      bytes.push_back(make<ConstOp>(value & 255));
    return bytes;
  }

  /// A loop that is entered `entries` times in a call, and then turns `total` times in all.
  void repeat(StringRef title, ArrayRef<Value> counter, unsigned entries, unsigned total,
              ArrayRef<CarriedBytes *> carried, function_ref<void()> body) {
    const auto gather = [&](ValueRange first) {
      SmallVector<Value> all(first);
      for (const CarriedBytes *bytes : carried)
        llvm::append_range(all, *bytes);
      return all;
    };
    const auto bind = [&](ValueRange values) {
      size_t next = counter.size();
      for (CarriedBytes *bytes : carried)
        for (Value &byte : *bytes)
          byte = values[next++];
    };
    const SmallVector<Value> inits = gather(counter);
    const SmallVector<Type> types(inits.size(), builder.getType<ByteType>());
    const Location location = layers.getLoc();
    CommentOp::create(builder, location, title);
    auto loop = RepeatOp::create(
        builder, location, TypeRange(types), ValueRange(inits), total / entries,
        counter.size() == 1 ? LoopTest::Counter : LoopTest::WideCounter, FlatSymbolRefAttr(),
        IntegerAttr(), ReachAttr(), builder.getI32IntegerAttr(static_cast<int32_t>(total)));
    Block *block = builder.createBlock(&loop.getRegion(), {}, types,
                                       SmallVector<Location>(types.size(), location));
    bind(block->getArguments());
    body();
    AgainOp::create(builder, location, gather(block->getArguments().take_front(counter.size())));
    builder.setInsertionPointAfter(loop);
    bind(loop.getResults());
  }

  /// Moves ops from the body to the builder's place.
  void take(function_ref<bool(Operation &)> isWanted) {
    Block *block = builder.getBlock();
    for (Operation &op : llvm::make_early_inc_range(*layers.getBody()))
      if (isWanted(op))
        op.moveBefore(block, block->end());
    steps.rewrite(*block);
  }

  void runLayer() {
    if (walk.restarts)
      steps.startRows();
    SmallVector<CarriedBytes *> carried{cursors.low};
    llvm::append_range(carried, cursors.rows);
    repeat("each block", ArrayRef(blocks).take_front(counterBytes(walk.mostBlocks())), walk.layers,
           walk.allBlocks(), carried, [&] { runBlock(); });
    steps.rewind();
    halve(walk.merges ? blocks : columns);
    twice(walk.merges ? columns : blocks);
  }

  void runBlock() {
    take(llvm::IsaPred<ReadFlashOp>);
    CarriedBytes &high = *cursors.high = *cursors.low;
    for (int64_t byte = 0; byte < cursors.stride; ++byte) {
      const Value above = columns.size() == 2 ? columns[1] : Value(make<ConstOp>(0));
      auto sum = make<AddOp>(high[0], columns[0]);
      high[0] = sum.getResult();
      high[1] = make<AdcOp>(high[1], above, sum.getCarryOut()).getResult();
    }
    repeat("each pair", ArrayRef(columns).take_front(counterBytes(walk.mostColumns())),
           walk.allBlocks(), walk.turns(), {cursors.low, cursors.high},
           [&] { take([](Operation &) { return true; }); });
    *cursors.low = high;
  }

  void halve(Bytes &number) {
    auto top = make<LsrOp>(number.back());
    number.back() = top.getResult();
    if (number.size() == 2)
      number[0] = make<RorOp>(number[0], top.getCarryOut()).getResult();
  }

  void twice(Bytes &number) {
    auto bottom = make<LslOp>(number[0]);
    number[0] = bottom.getResult();
    if (number.size() == 2)
      number[1] = make<RolOp>(number[1], bottom.getCarryOut()).getResult();
  }

  OpBuilder &builder;
  LayersOp layers;
  LayerWalk walk;
  const LayerCursors &cursors;
  const LayerSteps &steps;
  /// Of the layer that is running.
  Bytes blocks;
  Bytes columns;
};

} // namespace

void buildLayerLoops(OpBuilder &builder, LayersOp layers, const LayerCursors &cursors,
                     const LayerSteps &steps) {
  LayerLoops(builder, layers, cursors, steps).run();
}

} // namespace nttc::avr
