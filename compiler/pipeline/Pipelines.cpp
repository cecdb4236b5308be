#include "compiler/pipeline/Pipelines.h"

#include "compiler/lowering/RecipeShelf.h"
#include "compiler/lowering/Target.h"
#include "compiler/pipeline/Passes.h"

using namespace mlir;

namespace nttc {
namespace {

#define GEN_PASS_REGISTRATION
#include "compiler/pipeline/Passes.h.inc"

void addSteps(OpPassManager &passes, ArrayRef<lowering::Step> steps) {
  for (const lowering::Step &step : steps) {
    OpPassManager &nested = step.onModule ? passes : passes.nest<func::FuncOp>();
    nested.addPass(createStepPass(step, /*givesHints=*/true));
  }
}

void addWholeLowering(OpPassManager &passes) {
  addLifting(passes, /*keepsTransforms=*/false);
  addFusion(passes, {.shapesProducts = true}, std::make_shared<tuner::Benches>());
  passes.addPass(createNttTune({.keepsPlans = true, .isCareful = true}));
  passes.addPass(createProveCalls());
  addLoweringToZq(passes);
  addSelection(passes);
  addBackend(passes);
}

} // namespace

void addLifting(OpPassManager &passes, bool keepsTransforms) {
  passes.addPass(createProofRemember());
  passes.addPass(createNttLift({keepsTransforms}));
  passes.addPass(createProveLifting());
}

void addFusion(OpPassManager &passes, Cut cut, const std::shared_ptr<tuner::Benches> &benches) {
  passes.addPass(createProofRemember());
  passes.addNestedPass<func::FuncOp>(createNttSimplify());
  if (cut.shapesProducts) {
    passes.addPass(createNttPrepareFactors());
    passes.addPass(createNttShapeProducts(benches));
  }
  passes.addNestedPass<func::FuncOp>(createNttFoldConstants());
  passes.addPass(createNttFuse({cut.frugal, cut.sharesTransforms}));
}

void addLoweringToZq(OpPassManager &passes) { addLoweringToZqWith(passes, nullptr); }

void addLoweringToZqWith(OpPassManager &passes, std::unique_ptr<Pass> beforeExpansion) {
  passes.addPass(createProofRemember());
  passes.addPass(createNttToZq());
  for (const lowering::Step &step : lowering::arithmeticSteps()) {
    if (beforeExpansion && step.flag == "zq-expand")
      passes.addNestedPass<func::FuncOp>(std::exchange(beforeExpansion, nullptr));
    addSteps(passes, step);
  }
  passes.addPass(createProveKernels());
}

void addSelection(OpPassManager &passes) {
  passes.addPass(createProofRemember());
  addSteps(passes, lowering::avrTarget().selectionSteps());
  passes.addPass(createProveSelection());
}

void addUnprovenSelection(OpPassManager &passes) {
  for (const lowering::Step &step : lowering::avrTarget().selectionSteps())
    passes.addPass(createStepPass(step));
}

void addBackend(OpPassManager &passes) { addSteps(passes, lowering::avrTarget().backendSteps()); }

void registerDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, func::FuncDialect, scf::SCFDialect, ntt::NttDialect,
                  zq::ZqDialect, avr::AvrDialect, proof::ProofDialect>();
  lowering::registerRecipeShelf(registry);
}

void registerPasses() {
  registerNttcPasses();
  const lowering::Target &avr = lowering::avrTarget();
  for (auto steps : {lowering::arithmeticSteps(), avr.selectionSteps(), avr.backendSteps()})
    for (const lowering::Step &step : steps)
      registerPass([&step] { return createStepPass(step); });
  PassPipelineRegistration<>("avr-lower", "Run every pass from avr-inline to avr-check-allocation",
                             addBackend);
  PassPipelineRegistration<>("nttc-lower", "Run every pass from ntt-lift to avr-check-allocation",
                             addWholeLowering);
}

} // namespace nttc
