#include "compiler/strategies/Recipes.h"

using namespace mlir;

namespace nttc {

/// Never zero, so that a routine always has a byte to work on.
static Interval operandDomain(Interval range) { return coarsen({0, std::max<Int>(range.hi, 1)}); }

SmallVector<SmallVector<int64_t>> Multiplier::columns(ArrayRef<int64_t> twiddles,
                                                      Interval range) const {
  SmallVector<SmallVector<int64_t>> columns;
  for (int64_t twiddle : twiddles) {
    SmallVector<int64_t> parts = strategy->parts(twiddle, operandDomain(range).bytes());
    columns.resize(parts.size());
    for (auto [column, part] : llvm::zip(columns, parts))
      column.push_back(part);
  }
  return columns;
}

zq::RoutineOp Multiplier::buildMultiply(OpBuilder &builder, Location location,
                                        ArrayRef<RoutineOperand> operands) const {
  SmallVector<RoutineOperand> widened(operands);
  widened[0].range = operandDomain(widened[0].range);
  zq::RoutineOp routine = buildRoutine(
      builder, location, "multiply by a twiddle (" + name + ")", "multiplication", widened,
      [&](ArrayRef<Num> in) { return strategy->multiply(in[0], in.drop_front()); });
  routine.setByRow(strategy->relatesParts());
  return routine;
}

zq::RoutineOp Multiplier::buildReduceProduct(OpBuilder &builder, Location location,
                                             RoutineOperand product) const {
  product.range = operandDomain(product.range);
  return buildRoutine(builder, location, "reduce a product (" + name + ")", "reduction", product,
                      [&](ArrayRef<Num> in) { return strategy->reduceProduct(in[0]); });
}

Interval Multiplier::multiplyBounds(DenseI64ArrayAttr twiddles, Interval range) {
  Interval domain = operandDomain(range);
  auto [entry, isNew] = multiplied.try_emplace({twiddles, static_cast<int64_t>(domain.hi)});
  if (!isNew)
    return entry->second;
  SmallVector<SmallVector<int64_t>> parts = columns(twiddles, domain);
  SmallVector<RoutineInput> inputs{{domain}};
  for (ArrayRef<int64_t> column : parts)
    inputs.push_back({rangeOfValues(column), column});
  entry->second = workbench.bound(inputs, [&](OpBuilder &builder, ValueRange values) {
    SmallVector<RoutineOperand> operands;
    for (auto [value, input] : llvm::zip(values, inputs))
      operands.push_back({value, input.range});
    return buildMultiply(builder, builder.getUnknownLoc(), operands);
  });
  return entry->second;
}

Interval Multiplier::reduceProductBounds(Interval range) {
  Interval domain = operandDomain(range);
  auto [entry, isNew] = reduced.try_emplace(domain.hi);
  if (isNew)
    entry->second = workbench.bound({{domain}}, [&](OpBuilder &builder, ValueRange values) {
      return buildReduceProduct(builder, builder.getUnknownLoc(), {values[0], domain});
    });
  return entry->second;
}

Multiplier *Recipes::multiplier(StringRef strategy) {
  auto [entry, isNew] = multipliers.try_emplace(strategy);
  if (isNew)
    if (std::unique_ptr<Strategy> made = makeStrategy(strategy, q))
      entry->second = std::make_unique<Multiplier>(context, strategy, std::move(made));
  return entry->second.get();
}

} // namespace nttc
