// The passes of Passes.td, and the printer that follows them.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir {
class OpPassManager;
}

namespace nttc::c {

/// On a buffer argument: the C type that it points to, if not the plain one of its elements.
constexpr llvm::StringLiteral kTypeAttr = "nttc.c_type";
/// On a buffer argument: the bits of the integers that it is an array of. 8 allows any alignment.
constexpr llvm::StringLiteral kUnitAttr = "nttc.unit";
/// On a function: the very integers that it leaves must be those of the AVR, not only their
/// residues.
constexpr llvm::StringLiteral kAsOnAvrAttr = "nttc.as_on_avr";
/// On a public function: it leaves no secret on the stack.
constexpr llvm::StringLiteral kWipesAttr = "nttc.wipes";

void plan(mlir::func::FuncOp function);
void reduceByWords(mlir::func::FuncOp function);
mlir::LogicalResult convertToEmitC(mlir::ModuleOp module);
void splitLoops(mlir::ModuleOp module);
void wipeStack(mlir::ModuleOp module);

/// From kernels with plans to exact ops with proven ranges.
void addLoweringToZq(mlir::OpPassManager &passes);
void addConversion(mlir::OpPassManager &passes);
void registerPasses();

/// The text of a converted module, which needs runtime/common/portable/wipe.h.
mlir::FailureOr<std::string> print(mlir::ModuleOp module);
/// A bound in bytes on the stack of a converted function, with its calls and its wipe.
unsigned stackOf(mlir::Operation *function);

/// `symbol` with `role` before its first underscore. Each name that a spec makes has the library's
/// name and then an underscore, so it is none of those.
inline std::string privateName(llvm::StringRef symbol, llvm::StringRef role) {
  const auto [start, rest] = symbol.split('_');
  return (start + role + "_" + rest).str();
}

/// Stands before a loop whose turns may run side by side. Without an underscore, it is no name
/// that a spec can make.
constexpr llvm::StringLiteral kIndependentMacro = "INDEPENDENT";

} // namespace nttc::c
