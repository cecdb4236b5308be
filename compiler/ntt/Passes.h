// From a spec to the ntt dialect, and from there to loops of zq ops.
#pragma once

#include "compiler/ntt/Plan.h"
#include "compiler/pipeline/Kernels.h"

#include "mlir/IR/BuiltinOps.h"

namespace nttc::ntt {

/// On the module: the start of every symbol.
constexpr llvm::StringLiteral kPrefixAttr = "nttc.prefix";
/// On the module: the type of a temporary polynomial.
constexpr llvm::StringLiteral kTemporaryAttr = "ntt.temporary";
/// On the module: prefer little flash and stack to speed.
constexpr llvm::StringLiteral kSizeAttr = "nttc.optimize_size";
/// On a function: comment lines for the listing.
constexpr llvm::StringLiteral kDocAttr = "doc";

/// The five kernels, the spec's functions and a scheme's.
mlir::OwningOpRef<mlir::ModuleOp> importSpec(mlir::MLIRContext *context, const Spec &spec,
                                             llvm::ArrayRef<Function> schemeFunctions);

/// Removes transforms that cancel, repeat, or can be shared by linearity.
mlir::LogicalResult simplify(mlir::func::FuncOp function);

/// Cuts each function into kernels, as few as registers and temporaries allow, and calls to them.
/// `frugal` keeps to one temporary where it can, and to kernels with few operands.
mlir::LogicalResult fuse(mlir::ModuleOp module, bool frugal);

/// Replaces a kernel's body with loops of modular zq ops.
void lowerToZq(Kernel kernel, const Plan &plan);

} // namespace nttc::ntt
