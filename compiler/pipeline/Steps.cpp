#include "compiler/pipeline/Steps.h"

#include "compiler/avr/Backend.h"
#include "compiler/isel/Select.h"
#include "compiler/ntt/Passes.h"
#include "compiler/pipeline/Tune.h"
#include "compiler/zq/Passes.h"
#include "dialects/avr/Avr.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Threading.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace nttc {
namespace {

constexpr unsigned kDefaultEffort = 100;

LogicalResult lowerKernel(func::FuncOp function, Session &) {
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

/// Makes a step of a pass that needs the modulus. Functions without one have no modular ops.
template <LogicalResult (*Pass)(func::FuncOp, zq::Toolkit)>
LogicalResult modular(func::FuncOp function, Session &session) {
  auto q = function->getAttrOfType<IntegerAttr>(zq::kModulusAttr);
  if (!q)
    return success();
  if (q.getInt() < 3 || q.getInt() % 2 == 0 || bitsOf(q.getInt()) > 31)
    return function.emitError() << zq::kModulusAttr << " must be odd, from 3 to 2^31";
  FailureOr<zq::Toolkit> toolkit =
      zq::Toolkit::of(function, session.recipesFor(function.getName(), q.getInt()));
  return failed(toolkit) ? failure() : Pass(function, *toolkit);
}

LogicalResult orient(func::FuncOp function, zq::Toolkit toolkit) {
  zq::orientTwiddles(function, toolkit);
  return success();
}

LogicalResult place(func::FuncOp function, zq::Toolkit toolkit) {
  auto effort = function->getAttrOfType<IntegerAttr>(kEffortAttr);
  return zq::placeReductions(function, toolkit, effort ? effort.getInt() : kDefaultEffort);
}

class NamedPass : public PassWrapper<NamedPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NamedPass)
  using Body = std::function<LogicalResult(ModuleOp, Session &)>;

  NamedPass(StringRef name, StringRef summary, Body body)
      : name(name), summary(summary), body(std::move(body)) {}

  [[nodiscard]] StringRef getArgument() const override { return name; }
  [[nodiscard]] StringRef getDescription() const override { return summary; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registerDialects(registry);
  }

protected:
  void runOnOperation() override {
    Session session(&getContext());
    if (failed(body(getOperation(), session)))
      signalPassFailure();
  }

private:
  StringRef name;
  StringRef summary;
  Body body;
};

void registerNamed(StringRef name, StringRef summary, const NamedPass::Body &body) {
  registerPass([=] { return std::make_unique<NamedPass>(name, summary, body); });
}

void registerStep(const Step &step) {
  registerNamed(step.name, step.summary, [step](ModuleOp module, Session &session) {
    return runStep(step, module, session);
  });
}

} // namespace

ArrayRef<Step> loweringSteps() {
  static const std::array<Step, 7> kSteps{{
      {"ntt-to-zq", "Lower each kernel to loops, as its plan says", lowerKernel},
      {"zq-orient-twiddles", "Drop twiddles of 1, and pick the cheaper sign of constant ones",
       modular<orient>},
      {"zq-place-reductions", "Search for the cheapest lazy reductions", modular<place>, true},
      {"zq-expand", "Expand multiplications and reductions by the strategy", modular<zq::expand>},
      {"zq-outline-copies", "Give each copy between formats a shared subroutine",
       [](func::FuncOp function, Session &) {
         zq::outlineCopies(function);
         return success();
       }},
      {"zq-prove-ranges", "Prove that nothing overflows, and record the bounds",
       [](func::FuncOp function, Session &) { return zq::proveRanges(function); }},
      {"zq-to-avr", "Select instructions",
       [](func::FuncOp function, Session &) { return isel::selectInstructions(function); }},
  }};
  return kSteps;
}

LogicalResult runStep(const Step &step, ModuleOp module, Session &session) {
  auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
  auto run = [&](func::FuncOp function) {
    return function.isExternal() ? success() : step.run(function, session);
  };
  if (step.inParallel)
    return failableParallelForEach(module.getContext(), functions, run);
  return success(
      llvm::all_of(functions, [&](func::FuncOp function) { return succeeded(run(function)); }));
}

LogicalResult lowerForCounting(ModuleOp module, Session &session) {
  // Instruction selection proves the ranges too, and only code that is kept needs them written.
  for (const Step &step : loweringSteps().drop_front())
    if (step.name != "zq-prove-ranges" && failed(runStep(step, module, session)))
      return failure();
  for (auto function : module.getOps<func::FuncOp>())
    if (failed(avr::lowerFunction(function, avr::Effort::Trial)))
      return failure();
  return success();
}

void registerDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, func::FuncDialect, scf::SCFDialect, ntt::NttDialect,
                  zq::ZqDialect, avr::AvrDialect>();
}

void registerPasses() {
  registerStep({"ntt-simplify", "Remove transforms that cancel, repeat or can be shared",
                [](func::FuncOp function, Session &) { return ntt::simplify(function); }});
  registerNamed("ntt-fuse", "Cut functions into as few kernels as possible",
                [](ModuleOp module, Session &) {
                  return ntt::fuse(module, module->hasAttr(ntt::kSizeAttr));
                });
  registerNamed("ntt-tune", "Choose each kernel's strategy and passes by exact cycle counts",
                [](ModuleOp module, Session &session) {
                  return tune(module, session, {.optimizeSize = module->hasAttr(ntt::kSizeAttr)});
                });
  llvm::for_each(loweringSteps(), registerStep);
  avr::registerPasses();
}

} // namespace nttc
