// From selected instructions to assembly text, and what that text costs.
#pragma once

#include "compiler/pipeline/Kernels.h"
#include "compiler/target/Device.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace nttc::avr {

/// Module attributes that tell the passes their target: a part's name, and a unit for `elpm`.
constexpr llvm::StringLiteral kMcuAttr = "avr.mcu";
constexpr llvm::StringLiteral kFarAttr = "avr.far";
/// On an op: what its cycles count as in a profile.
constexpr llvm::StringLiteral kActivityAttr = "activity";

/// How hard the allocator searches: a tuner's many trials, or the code that is kept.
enum class Effort : uint8_t { Trial, Final };

/// Runs every pass from pointer assignment to branch relaxation on one function, and with
/// `Effort::Final` the allocation checker. Fails, with a diagnostic, where registers run out.
mlir::LogicalResult lowerFunction(mlir::func::FuncOp function, Effort effort);

/// Fills in the cycles, flash, stack and profile of a lowered function. Callees are lowered too.
KernelReport measure(mlir::func::FuncOp function);

/// The flash of every function and table, each once, with room for alignment.
unsigned flashBytes(mlir::ModuleOp module);

std::string emitAssembly(mlir::ModuleOp module);

/// Makes each step available to nttc-opt as a pass.
void registerPasses();

} // namespace nttc::avr
