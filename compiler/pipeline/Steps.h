// The passes from kernels of the ntt dialect to the avr dialect, in the order that they run.
#pragma once

#include "compiler/strategies/Recipes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <map>
#include <mutex>

namespace nttc {

/// What the passes remember within one compilation. Each kernel has its own part, so that kernels
/// can be compiled side by side, with the same result in any order.
class Session {
public:
  explicit Session(mlir::MLIRContext *context) : context(context) {}
  Recipes &recipesFor(llvm::StringRef kernel, int64_t q) {
    std::scoped_lock lock(mutex);
    return recipes.try_emplace(kernel.str(), context, q).first->second;
  }

private:
  mlir::MLIRContext *context;
  std::mutex mutex;
  std::map<std::string, Recipes> recipes;
};

/// On a function: how many placements `zq-place-reductions` tries for each value.
constexpr llvm::StringLiteral kEffortAttr = "zq.effort";

struct Step {
  llvm::StringRef name;
  llvm::StringRef summary;
  mlir::LogicalResult (*run)(mlir::func::FuncOp, Session &);
  /// Whether it is slow, and changes nothing outside its function.
  bool inParallel = false;
};

/// From `ntt-to-zq` to `zq-to-avr`.
llvm::ArrayRef<Step> loweringSteps();

/// Runs a step on each function that the module has now.
mlir::LogicalResult runStep(const Step &step, mlir::ModuleOp module, Session &session);

/// Takes a module from modular zq ops to where `avr::measure` can count it, with less effort than
/// code that is kept gets.
mlir::LogicalResult lowerForCounting(mlir::ModuleOp module, Session &session);

/// The cycles of one multiplication by a twiddle in registers, with its reduction, as `kernel` does
/// it. Zero if it cannot be counted.
unsigned countMultiplication(mlir::func::FuncOp kernel, Session &session);

void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass available by its name.
void registerPasses();

} // namespace nttc
