// From a spec to the ntt dialect.
#pragma once

#include "compiler/spec/Spec.h"

#include "mlir/IR/BuiltinOps.h"

namespace nttc::ntt {

/// On an argument that is a prepared factor and stays a list of terms: the name of its maker.
constexpr llvm::StringLiteral kTermsOfAttr = "nttc.terms_of";

/// The five kernels, the spec's functions and a scheme's. The factors of `denseMakers` are never
/// lists of terms.
mlir::OwningOpRef<mlir::ModuleOp> importSpec(mlir::MLIRContext *context, const Spec &spec,
                                             llvm::ArrayRef<Function> schemeFunctions,
                                             llvm::ArrayRef<llvm::StringRef> denseMakers = {});

} // namespace nttc::ntt
