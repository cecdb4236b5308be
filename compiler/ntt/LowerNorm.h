// Norms, which a pointwise sweep adds up in its one word of result.
#pragma once

#include "compiler/ntt/LoopNest.h"
#include "compiler/strategies/Routine.h"

namespace nttc::ntt {

class Tally {
public:
  /// Starts from zero.
  Tally(NormOp norm, View result, LoopNest &nest);

  /// Takes in any representative of a value. `read` has its bounds, if it comes from an argument.
  void add(mlir::Value value, std::optional<Interval> read);
  /// Joins what it has taken in to the result. It is due before the body of a loop ends.
  void flush();

private:
  RoutineOperand apply(llvm::StringRef title, llvm::ArrayRef<RoutineOperand> operands,
                       RoutineBody body);
  RoutineOperand join(RoutineOperand a, RoutineOperand b);
  RoutineOperand saturate(RoutineOperand sum);

  NormKind kind;
  int64_t q;
  View result;
  LoopNest &nest;
  /// What the result can hold between two flushes.
  Int limit;
  std::optional<RoutineOperand> pending;
};

} // namespace nttc::ntt
