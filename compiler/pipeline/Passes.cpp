// The passes on the ntt dialect.
#include "compiler/pipeline/Passes.h"

#include "compiler/lift/Lift.h"
#include "compiler/lowering/Target.h"
#include "compiler/ntt/Passes.h"
#include "dialects/zq/StrategyNames.h"

using namespace mlir;

namespace nttc {

#define GEN_PASS_DEF_NTTLIFT
#define GEN_PASS_DEF_NTTSIMPLIFY
#define GEN_PASS_DEF_NTTPREPAREFACTORS
#define GEN_PASS_DEF_NTTSHAPEPRODUCTS
#define GEN_PASS_DEF_NTTFOLDCONSTANTS
#define GEN_PASS_DEF_NTTFUSE
#define GEN_PASS_DEF_NTTTUNE
#define GEN_PASS_DEF_NTTTOZQ
#include "compiler/pipeline/Passes.h.inc"

namespace {

LogicalResult lowerKernel(func::FuncOp function) {
  std::optional<ntt::Kernel> kernel = ntt::Kernel::match(function);
  if (!kernel)
    return function.getOps<ntt::WriteOp>().empty()
               ? success()
               : function.emitError("is not one kernel; run ntt-fuse first");
  FailureOr<ntt::Plan> plan = ntt::getPlan(*kernel);
  if (succeeded(plan))
    ntt::lowerToZq(*kernel, *plan);
  return plan;
}

/// By the goal of the module, if it has one.
LogicalResult tuneExactly(tuner::Tuner &tuner, ntt::GoalAttr goal) {
  tuner::Limits limits;
  if (goal)
    limits = {goal.getSize(), goal.getFlash().value_or(tuner::kNoLimit),
              goal.getStack().value_or(tuner::kNoLimit),
              goal.getFlash() ? tuner::kNoLimit : goal.getRoom().value_or(tuner::kNoLimit)};
  FailureOr<tuner::Tuning> tuning = tuner.favourite({});
  if (succeeded(tuning) && tuner::needsOtherPlans(tuning->cost, limits))
    tuning = tuner.within({}, limits);
  if (succeeded(tuning))
    tuner.apply(*tuning);
  return tuning;
}

struct NttLift : impl::NttLiftBase<NttLift> {
  using NttLiftBase::NttLiftBase;

  void runOnOperation() override {
    if (failed(lift::liftProducts(getOperation(), keepsTransforms)))
      signalPassFailure();
  }
};

struct NttSimplify : impl::NttSimplifyBase<NttSimplify> {
  using NttSimplifyBase::NttSimplifyBase;

  void runOnOperation() override {
    if (!getOperation().isExternal() && failed(ntt::simplify(getOperation())))
      signalPassFailure();
  }
};

struct NttPrepareFactors : impl::NttPrepareFactorsBase<NttPrepareFactors> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto goal = module->getAttrOfType<ntt::GoalAttr>(ntt::kGoalAttr);
    std::optional<Part> part = lowering::targetOf(module).partOf(module);
    // Lifting has chosen the form of its own factors.
    if (part && !(goal && goal.getSize()) && !module->hasAttr(ntt::kLiftAttr))
      ntt::prepareFactors(module, part->ramBytes);
  }
};

struct NttShapeProducts : impl::NttShapeProductsBase<NttShapeProducts> {
  std::shared_ptr<tuner::Benches> benches = std::make_shared<tuner::Benches>();

  void runOnOperation() override {
    if (failed(tuner::shapeProducts(getOperation(), *benches)))
      signalPassFailure();
  }
};

struct NttFoldConstants : impl::NttFoldConstantsBase<NttFoldConstants> {
  void runOnOperation() override {
    if (!getOperation().isExternal())
      ntt::foldConstants(getOperation());
  }
};

struct NttFuse : impl::NttFuseBase<NttFuse> {
  using NttFuseBase::NttFuseBase;

  void runOnOperation() override {
    unsigned pointers = lowering::targetOf(getOperation()).estimates().pointers;
    if (failed(ntt::fuse(getOperation(), {frugal, sharesTransforms, pointers})))
      signalPassFailure();
  }
};

struct NttTune : impl::NttTuneBase<NttTune> {
  using NttTuneBase::NttTuneBase;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    std::string strategy = reduction;
    WalkResult refused = module.walk([&](ntt::WriteOp write) -> WalkResult {
      int64_t q = write.getValue().getType().getRing().getQ();
      if (strategy.empty() || strategy == "auto" || strategyApplies(strategy, q))
        return success();
      return write.emitError() << "no strategy '" << strategy << "' applies to q = " << q;
    });
    if (refused.wasInterrupted())
      return signalPassFailure();
    auto goal = module->getAttrOfType<ntt::GoalAttr>(ntt::kGoalAttr);
    tuner::Benches benches;
    tuner::Tuner tuner(module, benches, {strategy, keepsPlans});
    if (failed(goal || isCareful ? tuneExactly(tuner, goal) : tuner.applyQuickly()))
      signalPassFailure();
  }
};

struct NttToZq : impl::NttToZqBase<NttToZq> {
  using NttToZqBase::NttToZqBase;

  void runOnOperation() override {
    if (failed(lowering::forEachFunction(getOperation(), lowerKernel)))
      signalPassFailure();
  }
};

} // namespace

std::unique_ptr<Pass> createNttShapeProducts(std::shared_ptr<tuner::Benches> benches) {
  auto pass = std::make_unique<NttShapeProducts>();
  pass->benches = std::move(benches);
  return pass;
}

} // namespace nttc
