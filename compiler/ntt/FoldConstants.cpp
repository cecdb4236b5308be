#include "compiler/math/Modular.h"
#include "compiler/ntt/Passes.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

std::optional<std::vector<int64_t>> fold(Operation *op) {
  auto isConstant = [](Value operand) { return operand.getDefiningOp<ConstantOp>(); };
  if (!isa<ForwardOp, ScaleOp, AddOp, SubOp>(op) || !llvm::all_of(op->getOperands(), isConstant))
    return std::nullopt;
  std::vector<int64_t> values = isConstant(op->getOperand(0)).getValues().vec();
  auto type = cast<PolyType>(op->getResult(0).getType());
  if (isa<ForwardOp>(op))
    return describe(type.getTransform()).apply(values);
  ArrayRef<int64_t> others = isConstant(op->getOperands().back()).getValues();
  auto scale = dyn_cast<ScaleOp>(op);
  for (auto [value, other] : llvm::zip(values, others)) {
    Int exact = isa<AddOp>(op) ? value + other : value - other;
    value = residue(scale ? Int{value} * scale.getFactor() : exact, type.getRing().getQ());
  }
  return values;
}

} // namespace

void foldConstants(func::FuncOp function) {
  for (Operation &op : llvm::make_early_inc_range(function.front())) {
    std::optional<std::vector<int64_t>> values = fold(&op);
    if (!values)
      continue;
    OpBuilder builder(&op);
    op.replaceAllUsesWith(
        ConstantOp::create(builder, op.getLoc(), op.getResult(0).getType(), ArrayRef(*values)));
    op.erase();
  }
  for (ConstantOp constant : llvm::make_early_inc_range(function.getOps<ConstantOp>()))
    if (constant->use_empty())
      constant.erase();
}

} // namespace nttc::ntt
