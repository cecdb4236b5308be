#include "compiler/analysis/Proof.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace nttc {
namespace {

constexpr int64_t kUnwritten = -1;

/// Follows which stage each element of each buffer holds.
class StageTracker {
public:
  LogicalResult run(func::FuncOp function) {
    Value chunk;
    for (BlockArgument argument : function.getArguments()) {
      unsigned number = argument.getArgNumber();
      if (auto type = dyn_cast<zq::BufferType>(argument.getType()))
        cells[argument].assign(type.getCount(),
                               function.getArgAttr(number, zq::kRangeAttr) ? number : kUnwritten);
      else
        chunk = argument;
    }
    return chunk ? repeat(chunk, function.front()) : execute(function.front());
  }

private:
  LogicalResult repeat(Value index, Block &body) {
    for (int64_t iteration = 0, count = zq::countOf(index); iteration < count; ++iteration) {
      iterations[index] = iteration;
      if (failed(execute(body)))
        return failure();
    }
    return success();
  }

  int64_t &cell(Value buffer, ValueRange indices, ArrayRef<int64_t> strides, int64_t offset) {
    for (auto [index, stride] : llvm::zip(indices, strides))
      offset += iterations.lookup(index) * stride;
    return cells[buffer][offset];
  }

  static LogicalResult expect(Operation *op, int64_t found, int64_t stage) {
    if (found == stage)
      return success();
    return op->emitError() << "assumes stage " << stage << " but finds "
                           << (found == kUnwritten ? "nothing" : "stage " + std::to_string(found));
  }

  LogicalResult execute(zq::CopyOp copy) {
    int64_t stage = copy.getStageAttr().getInt();
    for (int64_t step = 0; step < copy.getCountAttr().getInt(); ++step) {
      int64_t found = cell(copy.getSource(), copy.getIndices(), copy.getSourceStrides(),
                           copy.getSourceOffsetAttr().getInt() + step);
      if (failed(expect(copy, found, stage)))
        return failure();
      cell(copy.getTarget(), copy.getIndices(), copy.getTargetStrides(),
           copy.getTargetOffsetAttr().getInt() + step) = stage;
    }
    return success();
  }

  template <typename Access>
  int64_t &cell(Access access) {
    return cell(access.getBuffer(), access.getIndices(), access.getStrides(),
                access.getOffsetAttr().getInt());
  }

  LogicalResult execute(Block &block) {
    for (Operation &op : block) {
      LogicalResult outcome = success();
      if (auto loop = dyn_cast<scf::ForOp>(op))
        outcome = repeat(loop.getInductionVar(), *loop.getBody());
      else if (auto load = dyn_cast<zq::LoadOp>(op))
        outcome = expect(load, cell(load), load.getStageAttr().getInt());
      else if (auto store = dyn_cast<zq::StoreOp>(op))
        cell(store) = store.getStageAttr().getInt();
      else if (auto copy = dyn_cast<zq::CopyOp>(op))
        outcome = execute(copy);
      else if (auto scratch = dyn_cast<zq::ScratchOp>(op))
        cells[scratch].assign(scratch.getType().getCount(), kUnwritten);
      if (failed(outcome))
        return failure();
    }
    return success();
  }

  DenseMap<Value, std::vector<int64_t>> cells;
  DenseMap<Value, int64_t> iterations;
};

} // namespace

LogicalResult checkStages(func::FuncOp function) { return StageTracker().run(function); }

} // namespace nttc
