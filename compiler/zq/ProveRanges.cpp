#include "compiler/analysis/Proof.h"
#include "compiler/zq/Passes.h"

using namespace mlir;

namespace nttc::zq {

LogicalResult proveRanges(ModuleOp module) {
  ModuleRanges all;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    FailureOr<FunctionRanges> ranges = analyseRanges(function);
    if (failed(ranges))
      return failure();
    all[function] = std::move(*ranges);
  }
  MLIRContext *context = module.getContext();
  for (auto &[function, ranges] : all) {
    FailureOr<Interval> left = checkStages(function, all);
    if (failed(left))
      return failure();
    for (auto [value, range] : ranges.values)
      if (Operation *op = value.getDefiningOp(); op && !isa<ConstantOp, ColumnOp>(op))
        op->setAttr(kRangeAttr, RangeAttr::get(context, range));
    auto claim = function->getAttrOfType<RangeAttr>(kResultAttr);
    if (claim && !claim.getValue().contains(*left))
      return function.emitError() << "cannot prove that its result lies in "
                                  << claim.getValue().str() << ": its bounds are " << left->str();
    function->setAttr(kResultAttr, RangeAttr::get(context, *left));
  }
  return success();
}

} // namespace nttc::zq
