#include "compiler/ntt/LoopNest.h"

#include "compiler/ntt/Passes.h"
#include "compiler/ntt/Steps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace nttc::ntt {

View View::whole(Value buffer) {
  return {buffer, Span{cast<zq::BufferType>(buffer.getType()).getCount()},
          cast<BlockArgument>(buffer).getArgNumber()};
}

View View::of(ReadOp read) {
  View view = whole(read.getBuffer());
  view.start = int64_t{read.getElement()} * view.type().getCount();
  return view;
}

LoopNest::LoopNest(func::FuncOp function, Location location)
    : builder(function.front().getTerminator()), location(location), function(function),
      nextStage(function.getNumArguments()) {}

Value LoopNest::indexConstant(int64_t value) {
  Value &constant = indexConstants[value];
  if (!constant) {
    OpBuilder entry = OpBuilder::atBlockBegin(&function.front());
    constant = arith::ConstantIndexOp::create(entry, location, value);
  }
  return constant;
}

void LoopNest::forEach(const Grid &grid, function_ref<void()> body) {
  loopOver(grid.spans(), body);
}

void LoopNest::loopOver(ArrayRef<Span> spans, function_ref<void()> body) {
  if (spans.empty())
    return body();
  repeat(spans.front().count, [&](Value index) {
    axes.push_back({index, spans.front()});
    loopOver(spans.drop_front(), body);
    axes.pop_back();
  });
}

void LoopNest::repeat(unsigned count, function_ref<void(Value)> body) {
  if (count == 1)
    body({});
  if (count <= 1)
    return;
  Value zero = indexConstant(0);
  Value one = indexConstant(1);
  auto loop = create<scf::ForOp>(zero, indexConstant(count), one);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(loop.getBody()->getTerminator());
  body(loop.getInductionVar());
}

void LoopNest::forEachRun(unsigned count, unsigned run, function_ref<void(unsigned)> body) {
  if (count >= run)
    forEach(Span{count / run, run}, [&] { body(run); });
  if (unsigned left = count % run; left != 0)
    from(count - left, [&] { body(left); });
}

void LoopNest::from(unsigned start, function_ref<void()> body) {
  llvm::SaveAndRestore moved(origin, origin + start);
  body();
}

void LoopNest::supply(Value index, Span span) {
  if (span.count > 1)
    axes.push_back({index, span});
}

int64_t LoopNest::offsetIn(const View &view, unsigned at) const {
  return view.start + view.grid.positionOf(origin + at);
}

LoopNest::Rows LoopNest::stridesIn(const View &view) const {
  Rows strides;
  for (const Axis &axis : axes) {
    if (unsigned stride = view.grid.positionOf(axis.span.stride); stride != 0) {
      strides.indices.push_back(axis.index);
      strides.numbers.push_back(stride);
    }
  }
  return strides;
}

Value LoopNest::load(const View &view, unsigned at, int64_t displacement) {
  Rows strides = stridesIn(view);
  return create<zq::LoadOp>(view.buffer, strides.indices, ArrayRef(strides.numbers),
                            offsetIn(view, at) + displacement, view.stage);
}

zq::StoreOp LoopNest::store(Value value, const View &view, unsigned at, Int max,
                            int64_t displacement) {
  Rows strides = stridesIn(view);
  return create<zq::StoreOp>(value, view.buffer, strides.indices, ArrayRef(strides.numbers),
                             offsetIn(view, at) + displacement, view.stage,
                             static_cast<uint64_t>(max));
}

void LoopNest::copyRows(const View &from, View &to, const Grid &tile) {
  to.stage = from.stage;
  auto copyRow = [&](unsigned length) {
    SmallVector<Value> indices;
    SmallVector<int64_t> fromStrides;
    SmallVector<int64_t> toStrides;
    for (const Axis &axis : axes) {
      indices.push_back(axis.index);
      fromStrides.push_back(from.grid.positionOf(axis.span.stride));
      toStrides.push_back(to.grid.positionOf(axis.span.stride));
    }
    create<zq::CopyOp>(from.buffer, to.buffer, indices, ArrayRef(fromStrides), offsetIn(from, 0),
                       ArrayRef(toStrides), offsetIn(to, 0), length, from.stage,
                       FlatSymbolRefAttr());
  };
  Grid apart = tile.from(2);
  forEach(apart, [&] { forEachRun(tile.size() / apart.size(), kRow, copyRow); });
}

Value LoopNest::allocate(zq::BufferType type) {
  OpBuilder entry = OpBuilder::atBlockBegin(&function.front());
  return zq::ScratchOp::create(entry, location, type);
}

View LoopNest::scratch(const Grid &grid, Int max, unsigned copies) {
  const unsigned bytes = std::max(2U, bytesOf(max));
  Value buffer = pooled.lookup(bytes);
  const unsigned start = buffer ? cast<zq::BufferType>(buffer.getType()).getCount() : 0;
  auto type =
      builder.getType<zq::BufferType>(start + copies * grid.size(), zq::Format::Words, bytes);
  if (buffer)
    buffer.setType(type);
  else
    buffer = allocate(type);
  if (pools)
    pooled[bytes] = buffer;
  return {buffer, grid, newStage(), start};
}

LoopNest::Rows LoopNest::tabulate(unsigned granule, unsigned at, Entry entry) const {
  Rows rows;
  SmallVector<unsigned> indices{origin + at};
  for (const Axis &axis : axes) {
    if (axis.span.extent() <= granule)
      continue;
    rows.indices.push_back(axis.index);
    SmallVector<unsigned> finer;
    for (unsigned outer : indices)
      for (unsigned inner : Grid(axis.span).indices())
        finer.push_back(outer + inner);
    indices = std::move(finer);
  }
  rows.numbers = llvm::map_to_vector(indices, entry);
  if (llvm::all_equal(rows.numbers))
    return {{}, {rows.numbers.front()}};
  return rows;
}

Value LoopNest::column(unsigned granule, unsigned at, Entry entry) {
  Rows rows = tabulate(granule, at, entry);
  if (rows.indices.empty())
    return constant(rows.numbers.front());
  return create<zq::ColumnOp>(rows.indices, ArrayRef(rows.numbers));
}

Value LoopNest::twiddle(unsigned granule, unsigned at, Entry entry) {
  Rows rows = tabulate(granule, at, entry);
  return create<zq::TwiddleOp>(rows.indices, ArrayRef(rows.numbers));
}

Value LoopNest::twiddle(int64_t factor) {
  return create<zq::TwiddleOp>(ValueRange(), ArrayRef(factor));
}

void lowerToZq(Kernel kernel, const Plan &plan) {
  func::FuncOp function = kernel.function;
  LoopNest nest(function, kernel.write.getLoc());
  setPlan(kernel, plan);
  if (kernel.transform)
    lowerTransform(kernel, plan, nest);
  else if (ConvolveOp product = kernel.product())
    (product.isSparse() ? lowerSparse : lowerToeplitz)(kernel, plan, nest);
  else if (kernel.write.getValue().getDefiningOp<ResizeOp>())
    lowerResize(kernel, plan, nest);
  else if (!function.getOps<SubstituteOp>().empty())
    lowerSubstitute(kernel, plan, nest);
  else if (!lowerBitSum(kernel, plan, nest))
    lowerPointwise(kernel, plan, nest);
  eraseNttOps(function);
}

} // namespace nttc::ntt
