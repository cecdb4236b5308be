// The order of the backend's steps, and each as a pass.
#include "compiler/avr/Steps.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace nttc::avr {
namespace {

constexpr StringRef kDefaultPart = "atmega1284p";

using Action = std::function<LogicalResult(ModuleOp)>;

class StepPass : public PassWrapper<StepPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StepPass)

  StepPass(StringRef argument, StringRef description, Action action)
      : argument(argument), description(description), action(std::move(action)) {}

  [[nodiscard]] StringRef getArgument() const override { return argument; }
  [[nodiscard]] StringRef getName() const override { return argument; }
  [[nodiscard]] StringRef getDescription() const override { return description; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<AvrDialect>();
  }

protected:
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto part = module->getAttrOfType<StringAttr>(kMcuAttr);
    if (part && !findDevice(part)) {
      module.emitError("no such part: ") << part;
      return signalPassFailure();
    }
    if (failed(action(module)))
      signalPassFailure();
  }

private:
  StringRef argument;
  StringRef description;
  Action action;
};

void registerModuleStep(StringRef argument, StringRef description, const Action &action) {
  registerPass([=] { return std::make_unique<StepPass>(argument, description, action); });
}

template <typename Step>
void registerStep(StringRef argument, StringRef description, Step step) {
  registerModuleStep(argument, description, [step](ModuleOp module) {
    for (func::FuncOp function : module.getOps<func::FuncOp>()) {
      if (function.isExternal())
        continue;
      if constexpr (std::is_void_v<decltype(step(function))>)
        step(function);
      else if (failed(step(function)))
        return failure();
    }
    return success();
  });
}

LogicalResult printAssembly(ModuleOp module) {
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (!function.isExternal() && failed(checkAllocation(function)))
      return failure();
  llvm::outs() << emitAssembly(module);
  return success();
}

void recordFigures(func::FuncOp function) {
  const KernelReport report = measure(function);
  Builder builder(function.getContext());
  function->setAttr("avr.cycles", builder.getI64IntegerAttr(static_cast<int64_t>(report.cycles)));
  function->setAttr("avr.flash", builder.getI64IntegerAttr(report.flashBytes));
  function->setAttr("avr.stack", builder.getI64IntegerAttr(report.stackBytes));
}

} // namespace

Target targetOf(Operation *op) {
  auto module = isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>();
  auto part = module->getAttrOfType<StringAttr>(kMcuAttr);
  const Device *device = findDevice(part ? part.getValue() : kDefaultPart);
  return {device, module->hasAttr(kFarAttr) && device->hasElpm};
}

LogicalResult lowerFunction(func::FuncOp function, Effort effort) {
  schedule(function);
  formComparisons(function);
  if (failed(assignPointers(function)) || failed(allocateRegisters(function, effort)))
    return failure();
  insertFrame(function);
  relaxBranches(function);
  return effort == Effort::Final ? checkAllocation(function) : success();
}

void registerPasses() {
  registerStep("avr-schedule", "Reorder instructions for fewer live bytes and copies", schedule);
  registerStep("avr-form-comparisons", "Compare where only the carry is used", formComparisons);
  registerStep("avr-assign-pointers", "Turn indexed accesses into pointer instructions",
               assignPointers);
  registerStep("avr-allocate", "Allocate registers",
               [](func::FuncOp function) { return allocateRegisters(function, Effort::Final); });
  registerStep("avr-insert-frame", "Add the prologue and the epilogue", insertFrame);
  registerStep("avr-relax-branches", "Give each loop a branch that reaches", relaxBranches);
  registerStep("avr-check-allocation", "Check registers and the calling convention",
               checkAllocation);
  registerStep("avr-lower", "Run every step from avr-schedule to avr-check-allocation",
               [](func::FuncOp function) { return lowerFunction(function, Effort::Final); });
  registerStep("avr-measure", "Record each function's cycles, flash and stack", recordFigures);
  registerModuleStep("avr-emit", "Print lowered functions and tables as assembly", printAssembly);
}

} // namespace nttc::avr
