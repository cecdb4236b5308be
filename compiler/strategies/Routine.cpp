#include "compiler/strategies/Routine.h"

using namespace mlir;

namespace nttc {

class RoutineBuilder {
public:
  RoutineBuilder(Block *body, Location location)
      : builder(OpBuilder::atBlockEnd(body)), location(location) {}

  template <typename Op, typename... Arguments>
  Num add(Arguments... arguments) {
    return adopt(Op::create(builder, location, arguments...));
  }

  Num adopt(Value value) {
    evaluator.visit(value.getDefiningOp());
    return {*this, value};
  }

  void finish(Num result) { zq::YieldOp::create(builder, location, result.value); }

  OpBuilder builder;
  Location location;
  Evaluator evaluator;
};

Interval Num::range() const { return owner->evaluator.range(value); }

bool Num::is(Int number) const { return range() == Interval::of(number); }

Num Num::constant(Int number) const {
  return owner->adopt(zq::makeConstant(owner->builder, owner->location, number));
}

Num Num::operator+(Num other) const {
  if (is(0) || other.is(0))
    return is(0) ? other : *this;
  return owner->add<zq::AddOp>(value, other.value);
}

Num Num::operator-(Num other) const {
  return other.is(0) ? *this : owner->add<zq::SubOp>(value, other.value);
}

Num Num::operator+(Int number) const {
  return number < 0 ? *this - constant(-number) : *this + constant(number);
}

Num Num::operator*(Num other) const {
  if (is(0) || other.is(1))
    return *this;
  if (is(1) || other.is(0))
    return other;
  return owner->add<zq::MulOp>(value, other.value);
}

Num Num::operator>>(unsigned bits) const {
  return bits == 0 ? *this : owner->add<zq::ShrOp>(value, static_cast<uint64_t>(bits));
}

Num Num::operator&(Int mask) const {
  if ((mask & (mask + 1)) == 0 && Interval{0, mask}.contains(range()))
    return *this;
  return owner->add<zq::AndOp>(value, static_cast<uint64_t>(mask));
}

SmallVector<Num, 4> Num::digits() const {
  SmallVector<Num, 4> bytes;
  Num rest = *this;
  for (unsigned count = bytesOf(range().hi); count > 1; --count, rest = rest >> 8)
    bytes.push_back(rest.low(8));
  bytes.push_back(rest);
  return bytes;
}

Num Num::lift(Int amount) const {
  return owner->add<zq::LiftOp>(value, static_cast<uint64_t>(amount));
}

Num Num::lookup(StringRef table, int64_t size, function_ref<int64_t(int64_t)> entry) const {
  SmallVector<int64_t> values;
  for (int64_t index = 0; index < size; ++index)
    values.push_back(entry(index));
  return owner->add<zq::LookupOp>(table, value, ArrayRef<int64_t>(values));
}

zq::RoutineOp buildRoutine(OpBuilder &builder, Location location, StringRef title,
                           StringRef activity, ArrayRef<RoutineOperand> operands,
                           RoutineBody body) {
  auto values = llvm::map_to_vector(operands, [](auto &operand) { return operand.value; });
  auto domain = zq::RangeAttr::get(builder.getContext(), operands.front().range);
  auto routine = zq::RoutineOp::create(builder, location, title, activity, values, domain);
  Block *block = &routine.getRegion().emplaceBlock();
  RoutineBuilder inside(block, location);
  SmallVector<Num> arguments;
  for (const RoutineOperand &operand : operands) {
    Value argument = block->addArgument(operand.value.getType(), location);
    inside.evaluator.bind(argument, operand.range);
    arguments.emplace_back(inside, argument);
  }
  inside.finish(body(arguments));
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*block)))
    if (op.use_empty() && !isa<zq::YieldOp>(op))
      op.erase();
  return routine;
}

Workbench::Workbench(MLIRContext *context) : builder(context) {
  builder.setInsertionPointToEnd(&block);
}

Interval Workbench::bound(ArrayRef<RoutineInput> inputs,
                          function_ref<zq::RoutineOp(OpBuilder &, ValueRange)> build) {
  while (block.getNumArguments() < inputs.size())
    block.addArgument(builder.getType<zq::IntType>(), builder.getUnknownLoc());
  zq::RoutineOp routine = build(builder, block.getArguments().take_front(inputs.size()));
  Interval result = boundRoutine(routine, inputs);
  routine.erase();
  return result;
}

Interval coarsen(Interval range) {
  constexpr unsigned kLeadingBits = 4;
  unsigned bits = bitsOf(range.hi);
  return {0, bits > kLeadingBits ? range.hi | (powerOfTwo(bits - kLeadingBits) - 1) : range.hi};
}

} // namespace nttc
