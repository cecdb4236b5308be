// From a spec to the ntt dialect.
#pragma once

#include "compiler/spec/Spec.h"

#include "mlir/IR/BuiltinOps.h"

namespace nttc::ntt {

/// The five kernels, the spec's functions and a scheme's.
mlir::OwningOpRef<mlir::ModuleOp> importSpec(mlir::MLIRContext *context, const Spec &spec,
                                             llvm::ArrayRef<Function> schemeFunctions);

} // namespace nttc::ntt
