#include "compiler/ntt/LoopNest.h"

#include "compiler/ntt/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

unsigned lowestBit(unsigned bits) { return bits & -bits; }

/// The bits of `index` that `bits` selects, moved together.
int64_t gather(unsigned index, unsigned bits) {
  int64_t gathered = 0;
  for (unsigned place = 0; bits != 0; bits &= bits - 1, ++place)
    if ((index & lowestBit(bits)) != 0)
      gathered |= int64_t{1} << place;
  return gathered;
}

} // namespace

SmallVector<unsigned> valuesOf(unsigned bits) {
  SmallVector<unsigned> values{0};
  while (values.back() != bits)
    values.push_back((values.back() - bits) & bits);
  return values;
}

View View::whole(Value buffer) {
  return {buffer, cast<zq::BufferType>(buffer.getType()).getCount() - 1,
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

void LoopNest::forEach(unsigned bits, function_ref<void()> body) {
  if (bits == 0)
    return body();
  unsigned run = std::bit_floor(bits);
  while ((bits & lowestBit(run) >> 1) != 0)
    run |= run >> 1;
  Value zero = indexConstant(0);
  Value one = indexConstant(1);
  auto loop = create<scf::ForOp>(zero, indexConstant(int64_t{1} << std::popcount(run)), one);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(loop.getBody()->getTerminator());
  axes.push_back({loop.getInductionVar(), run});
  forEach(bits & ~run, body);
  axes.pop_back();
}

void LoopNest::supply(Value index, unsigned bits) {
  if (bits != 0)
    axes.push_back({index, bits});
}

LoopNest::Rows LoopNest::stridesIn(const View &view) const {
  Rows strides;
  for (const Axis &axis : axes) {
    if ((axis.bits & view.bits) == 0)
      continue;
    strides.indices.push_back(axis.index);
    strides.numbers.push_back(gather(lowestBit(axis.bits), view.bits));
  }
  return strides;
}

Value LoopNest::load(const View &view, unsigned at, int64_t displacement) {
  Rows strides = stridesIn(view);
  return create<zq::LoadOp>(view.buffer, strides.indices, ArrayRef(strides.numbers),
                            view.start + gather(at, view.bits) + displacement, view.stage);
}

void LoopNest::store(Value value, const View &view, unsigned at, Int max, int64_t displacement) {
  Rows strides = stridesIn(view);
  create<zq::StoreOp>(value, view.buffer, strides.indices, ArrayRef(strides.numbers),
                      gather(at, view.bits) + displacement, view.stage, static_cast<uint64_t>(max));
}

void LoopNest::copyRows(const View &from, View &to, unsigned tile) {
  constexpr unsigned kRow = 7;
  to.stage = from.stage;
  forEach(tile & ~kRow, [&] {
    SmallVector<Value> indices;
    SmallVector<int64_t> fromStrides;
    SmallVector<int64_t> toStrides;
    for (const Axis &axis : axes) {
      indices.push_back(axis.index);
      fromStrides.push_back(gather(lowestBit(axis.bits), from.bits));
      toStrides.push_back(gather(lowestBit(axis.bits), to.bits));
    }
    create<zq::CopyOp>(from.buffer, to.buffer, indices, ArrayRef(fromStrides), from.start,
                       ArrayRef(toStrides), 0, (tile & kRow) + 1, from.stage, FlatSymbolRefAttr());
  });
}

View LoopNest::scratch(unsigned bits, Int max, unsigned copies) {
  auto type = builder.getType<zq::BufferType>(copies << std::popcount(bits), zq::Format::Words,
                                              std::max(2U, bytesOf(max)));
  OpBuilder entry = OpBuilder::atBlockBegin(&function.front());
  return {zq::ScratchOp::create(entry, location, type), bits, newStage()};
}

LoopNest::Rows LoopNest::tabulate(unsigned bits, unsigned at, Entry entry) const {
  Rows rows;
  SmallVector<unsigned> indices{at};
  for (const Axis &axis : axes) {
    if ((axis.bits & bits) == 0)
      continue;
    rows.indices.push_back(axis.index);
    SmallVector<unsigned> finer;
    for (unsigned outer : indices)
      for (unsigned inner : valuesOf(axis.bits))
        finer.push_back(outer | inner);
    indices = std::move(finer);
  }
  rows.numbers = llvm::map_to_vector(indices, entry);
  if (llvm::all_equal(rows.numbers))
    return {{}, {rows.numbers.front()}};
  return rows;
}

Value LoopNest::column(unsigned bits, unsigned at, Entry entry) {
  Rows rows = tabulate(bits, at, entry);
  if (rows.indices.empty())
    return constant(rows.numbers.front());
  return create<zq::ColumnOp>(rows.indices, ArrayRef(rows.numbers));
}

Value LoopNest::twiddle(unsigned bits, unsigned at, Entry entry) {
  Rows rows = tabulate(bits, at, entry);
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
  else
    lowerPointwise(kernel, plan, nest);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(function.front())))
    if (isa<NttDialect>(op.getDialect()))
      op.erase();
}

} // namespace nttc::ntt
