// The passes from kernels of the ntt dialect to the avr dialect, in the order that they run.
#pragma once

#include "compiler/strategies/Recipes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace nttc {

/// What the passes share within one compilation.
class Session {
public:
  explicit Session(mlir::MLIRContext *context) : context(context) {}
  Recipes &recipesFor(int64_t q) { return recipes.try_emplace(q, context, q).first->second; }

private:
  mlir::MLIRContext *context;
  std::map<int64_t, Recipes> recipes;
};

/// On a function: how many placements `zq-place-reductions` tries for each value.
constexpr llvm::StringLiteral kEffortAttr = "zq.effort";

struct Step {
  llvm::StringRef name;
  llvm::StringRef summary;
  mlir::LogicalResult (*run)(mlir::func::FuncOp, Session &);
};

/// From `ntt-to-zq` to `zq-to-avr`.
llvm::ArrayRef<Step> loweringSteps();

/// Runs a step on each function that the module has now.
mlir::LogicalResult runStep(const Step &step, mlir::ModuleOp module, Session &session);

void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass available by its name.
void registerPasses();

} // namespace nttc
