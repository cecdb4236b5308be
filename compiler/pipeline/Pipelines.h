// The order of the passes.
#pragma once

#include "compiler/ntt/Passes.h"
#include "compiler/tuner/Tune.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassManager.h"

namespace nttc {

void addLifting(mlir::OpPassManager &passes);
/// From whole functions to kernels, which then need `ntt-tune`.
void addFusion(mlir::OpPassManager &passes, ntt::Fusion fusion,
               const std::shared_ptr<tuner::Benches> &benches);
/// From kernels with plans to exact ops with proven ranges.
void addLoweringToZq(mlir::OpPassManager &passes);
void addSelection(mlir::OpPassManager &passes);
/// From selected instructions to ones that can be printed as assembly.
void addBackend(mlir::OpPassManager &passes);

void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass available by its name, and the pipelines `avr-lower` and `nttc-lower`.
void registerPasses();

/// An `avr-emit` that writes to `out`.
std::unique_ptr<mlir::Pass> createAvrEmit(llvm::raw_ostream &out);

} // namespace nttc
