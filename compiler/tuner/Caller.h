// Counting a function that only calls kernels. Its cost depends on their frames, since it may save
// their registers once for all of them, and it wipes as deep as they go. It may also take in their
// code.
#pragma once

#include "compiler/tuner/Trial.h"

namespace nttc::tuner {

class Caller {
public:
  explicit Caller(mlir::func::FuncOp function);

  /// Fills in `least` and each `stackAbove`.
  mlir::LogicalResult bound();
  /// The cycles and flash that it adds to these trials, and its whole stack. There is one trial for
  /// each callee, or null where that keeps its plan.
  mlir::FailureOr<Cost> count(llvm::ArrayRef<const Trial *> trials);

  struct Callee {
    mlir::func::FuncOp function;
    int64_t calls = 0;
    /// The least that the caller adds to its stack.
    int64_t stackAbove = 0;
  };

  mlir::func::FuncOp function;
  std::vector<Callee> callees;
  /// No more than `count` gives for any trials.
  Cost least;

private:
  struct Count {
    /// Its `ram` is the whole stack, with the callees'.
    Cost added;
    std::vector<int64_t> calleeStacks;
  };

  [[nodiscard]] bool mayInline() const;
  mlir::FailureOr<Cost> compileWhole(llvm::ArrayRef<const Trial *> trials);
  mlir::FailureOr<Count> compile(const std::vector<lowering::Frame> &frames);
  mlir::OwningOpRef<mlir::ModuleOp> standIns(const std::vector<lowering::Frame> &frames);

  std::map<std::vector<lowering::Frame>, Count> counts;
};

} // namespace nttc::tuner
