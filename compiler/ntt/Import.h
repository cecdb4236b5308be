// From a spec to the ntt dialect.
#pragma once

#include "compiler/spec/Spec.h"

#include "mlir/IR/BuiltinOps.h"

namespace nttc::ntt {

/// On an argument that is a prepared factor and stays a list of terms: the name of its maker.
constexpr llvm::StringLiteral kTermsOfAttr = "nttc.terms_of";

struct ImportOptions {
  /// Their factors are never lists of terms.
  llvm::ArrayRef<llvm::StringRef> denseMakers;
  /// Whether an automorphism goes through coefficients, where it would take code for each value.
  bool keepsTransforms = false;
};

/// The five kernels, the spec's functions and a scheme's.
mlir::OwningOpRef<mlir::ModuleOp> importSpec(mlir::MLIRContext *context, const Spec &spec,
                                             llvm::ArrayRef<Function> schemeFunctions,
                                             const ImportOptions &options = {});

} // namespace nttc::ntt
