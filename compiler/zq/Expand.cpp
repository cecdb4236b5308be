#include "compiler/zq/Passes.h"

using namespace mlir;

namespace nttc::zq {
namespace {

class Expander {
public:
  explicit Expander(Toolkit toolkit) : toolkit(toolkit) {}

  LogicalResult expand(Operation *op) {
    auto planned = op->getAttrOfType<RangeAttr>("range");
    if (!planned)
      return op->emitOpError("has no range; run zq-place-reductions first");
    OpBuilder builder(op);
    RoutineOperand operand{op->getOperand(0), planned.getValue()};
    Value result;
    if (auto reduce = dyn_cast<ReduceOp>(op)) {
      if (reduce.getMaxAttr().getInt() < toolkit.recipes.q - 1)
        return op->emitOpError("cannot get every residue below q - 1");
      result = toolkit.recipes.reducer.build(builder, op->getLoc(), operand.value, operand.range,
                                             reduce.getMax());
    } else if (auto division = dyn_cast<ModDivideOp>(op)) {
      result = toolkit.recipes.reducer.buildDivision(builder, op->getLoc(), operand,
                                                     division.getBytes());
    } else if (auto product = dyn_cast<MulTwiddleOp>(op)) {
      if (!Interval{0, toolkit.multiplier.operandMax()}.contains(operand.range))
        return op->emitOpError("has an operand that the strategy cannot take");
      result = multiply(builder, product, operand);
    } else {
      if (!toolkit.multiplier.reducesProduct(operand.range))
        return op->emitOpError("has an operand that the strategy cannot take");
      result = toolkit.multiplier.buildReduceProduct(builder, op->getLoc(), operand);
    }
    op->getResult(0).replaceAllUsesWith(result);
    op->erase();
    return success();
  }

private:
  Value multiply(OpBuilder &builder, MulTwiddleOp product, RoutineOperand operand) {
    auto twiddle = product.getTwiddle().getDefiningOp<TwiddleOp>();
    SmallVector<RoutineOperand> operands{operand};
    for (ArrayRef<int64_t> values :
         toolkit.multiplier.columns(twiddle.getValues(), operand.range)) {
      Value &part = parts[{twiddle, builder.getDenseI64ArrayAttr(values)}];
      if (!part) {
        OpBuilder atTwiddle(twiddle);
        part = twiddle.getIndices().empty()
                   ? makeConstant(atTwiddle, twiddle.getLoc(), values.front())
                   : ColumnOp::create(atTwiddle, twiddle.getLoc(), twiddle.getIndices(), values);
      }
      operands.push_back({part, rangeOfValues(values)});
    }
    return toolkit.multiplier.buildMultiply(builder, product.getLoc(), operands);
  }

  Toolkit toolkit;
  DenseMap<std::pair<Operation *, Attribute>, Value> parts;
};

} // namespace

Toolkit::Toolkit(ArithmeticAttr arithmetic, Recipes &recipes)
    : recipes(recipes), multiplier(*recipes.multiplier(arithmetic.getStrategy())),
      capacity(maxOfBytes(arithmetic.getWidth())) {}

LogicalResult expand(func::FuncOp function, Toolkit toolkit) {
  Expander expander(toolkit);
  WalkResult outcome = function.walk([&](Operation *op) -> WalkResult {
    return isa<ModDivideOp, MulTwiddleOp, ReduceOp, ReduceProductOp>(op) ? expander.expand(op)
                                                                         : success();
  });
  if (outcome.wasInterrupted())
    return failure();
  function.walk([](TwiddleOp twiddle) { twiddle.erase(); });
  return success();
}

} // namespace nttc::zq
