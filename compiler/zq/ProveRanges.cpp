#include "compiler/analysis/Proof.h"
#include "compiler/zq/Passes.h"

using namespace mlir;

namespace nttc::zq {

LogicalResult proveRanges(func::FuncOp function) {
  FailureOr<FunctionRanges> ranges = analyseRanges(function);
  if (failed(ranges) || failed(checkStages(function)))
    return failure();
  MLIRContext *context = function.getContext();
  for (auto [value, range] : ranges->values)
    if (Operation *op = value.getDefiningOp(); op && !isa<ConstantOp, ColumnOp>(op))
      op->setAttr(kRangeAttr, RangeAttr::get(context, range));
  // A function that only calls others leaves what its last kernel is proven to.
  if (function.getOps<func::CallOp>().empty())
    function->setAttr(kResultAttr, RangeAttr::get(context, ranges->result));
  return success();
}

} // namespace nttc::zq
