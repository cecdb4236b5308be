// Bounds for straight-line exact zq ops.
#pragma once

#include "dialects/zq/Zq.h"

#include "llvm/ADT/DenseMap.h"

#include <optional>

namespace nttc {

using RangeMap = llvm::DenseMap<mlir::Value, Interval>;

/// The transfer function of an exact op, given the bounds of its operands.
Interval transfer(mlir::Operation *op, llvm::ArrayRef<Interval> operands);

/// What `zq.lift` makes of a range.
Interval liftRange(Interval range, Int by);

/// (constant + sum of weights[i] * unknown i) / 2^shift.
struct LinearForm {
  llvm::SmallVector<std::pair<unsigned, Int>, 6> weights;
  Int constant = 0;
  unsigned shift = 0;
};

/// Bounds ops one after another. Beside its interval, each value is kept as a linear form in the
/// inputs and in the bits that shifts drop, so that an estimated quotient cancels against its
/// dividend. All arithmetic is exact; a form that would overflow is given up for its interval.
class Evaluator {
public:
  void bind(mlir::Value value, Interval range);
  void visit(mlir::Operation *op);
  [[nodiscard]] Interval range(mlir::Value value) const { return facts.at(value).range; }
  void clear();

private:
  using Form = LinearForm;
  struct Fact {
    Interval range;
    Form form;
  };

  Form unknown(Interval range);
  Form lowBits(mlir::Value value, unsigned bits);
  std::optional<Form> formOf(mlir::Operation *op);
  [[nodiscard]] std::optional<Interval> bounds(const Form &form) const;
  static std::optional<Form> combine(const Form &a, Int timesA, const Form &b, Int timesB);

  llvm::SmallVector<Interval> unknowns;
  llvm::SmallDenseMap<mlir::Value, Fact, 32> facts;
  llvm::SmallDenseMap<std::pair<mlir::Value, unsigned>, Form, 8> droppedBits;
};

/// One operand of a routine. `rows` are its values, if it is a column in step with the others.
struct RoutineInput {
  Interval range;
  llvm::ArrayRef<int64_t> rows;
};

Interval rangeOfValues(llvm::ArrayRef<int64_t> values);

/// Bounds a routine's result, and every value inside it if `inner` is given.
Interval boundRoutine(zq::RoutineOp routine, llvm::ArrayRef<RoutineInput> inputs,
                      RangeMap *inner = nullptr);

} // namespace nttc
