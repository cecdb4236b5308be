// Writing zq routines as ordinary arithmetic.
#pragma once

#include "compiler/analysis/Evaluator.h"

namespace nttc {

class RoutineBuilder;

/// A value in a routine that is being built. Each operator adds an exact op.
class Num {
public:
  Num(RoutineBuilder &owner, mlir::Value value) : owner(&owner), value(value) {}

  /// Its bounds, given the range that the routine is derived for.
  [[nodiscard]] Interval range() const;
  [[nodiscard]] Num constant(Int number) const;

  Num operator+(Num other) const;
  Num operator-(Num other) const;
  Num operator*(Num other) const;
  Num operator+(Int number) const;
  Num operator-(Int number) const { return *this + -number; }
  Num operator*(Int number) const { return *this * constant(number); }
  Num operator>>(unsigned bits) const;
  Num operator&(Int mask) const;

  [[nodiscard]] Num low(unsigned bits) const { return *this & (powerOfTwo(bits) - 1); }
  /// Its bytes, lowest first.
  [[nodiscard]] llvm::SmallVector<Num, 4> digits() const;
  /// This plus `amount` if it is negative.
  [[nodiscard]] Num lift(Int amount) const;
  /// `entry(this)`, from a table in flash of `size` entries.
  [[nodiscard]] Num lookup(llvm::StringRef table, int64_t size,
                           llvm::function_ref<int64_t(int64_t)> entry) const;

private:
  friend class RoutineBuilder;
  [[nodiscard]] bool is(Int number) const;

  RoutineBuilder *owner;
  mlir::Value value;
};

struct RoutineOperand {
  mlir::Value value;
  Interval range;
};

using RoutineBody = llvm::function_ref<Num(llvm::ArrayRef<Num>)>;

zq::RoutineOp buildRoutine(mlir::OpBuilder &builder, mlir::Location location, llvm::StringRef title,
                           llvm::StringRef activity, llvm::ArrayRef<RoutineOperand> operands,
                           RoutineBody body);

/// A block outside any function, where routines are built only to learn their bounds.
class Workbench {
public:
  explicit Workbench(mlir::MLIRContext *context);

  /// Bounds the routine that `build` makes from stand-ins for `inputs`.
  Interval bound(llvm::ArrayRef<RoutineInput> inputs,
                 llvm::function_ref<zq::RoutineOp(mlir::OpBuilder &, mlir::ValueRange)> build);

private:
  mlir::OpBuilder builder;
  mlir::Block block;
};

/// Rounds the top of a range up to its leading bits, so that similar ranges share one routine.
Interval coarsen(Interval range);

} // namespace nttc
