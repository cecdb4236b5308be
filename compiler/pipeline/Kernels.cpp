#include "compiler/pipeline/Kernels.h"

#include "compiler/avr/Backend.h"
#include "compiler/ntt/Passes.h"
#include "compiler/pipeline/Tune.h"
#include "dialects/avr/Avr.h"

#include "mlir/IR/Threading.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;

namespace nttc {
namespace {

/// `lpm` reaches 64 KB, of which the vectors and the application's own tables need some.
constexpr size_t kNearTableBytes = 60000;

struct Settings {
  Goal goal;
  bool frugal = false;
  bool far = false;
};

struct Outcome {
  Kernels kernels;
  size_t tableBytes = 0;
  unsigned stackBytes = 0;
};

std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, OpPrintingFlags().assumeVerified());
  return text;
}

class Pipeline {
public:
  Pipeline(const Spec &spec, const KernelRequest &request)
      : spec(spec), request(request), session(&context) {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
    context.printOpOnDiagnostic(false);
    context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
      problem = diagnostic.str();
      place = this->spec.placeOf("");
      if (auto location = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
        place = {location.getFilename().str(), location.getLine(), location.getColumn()};
    });
  }

  FailureOr<Outcome> run(const Settings &settings) {
    OwningOpRef<ModuleOp> owner = ntt::importSpec(&context, spec, request.schemeFunctions);
    ModuleOp module = *owner;
    for (auto function : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (request.wanted &&
          !request.wanted->contains(function.getName().drop_front(spec.name.size() + 1).str()))
        function.erase();
    Builder builder(&context);
    module->setAttr(avr::kMcuAttr, builder.getStringAttr(spec.device.name));
    if (settings.far)
      module->setAttr(avr::kFarAttr, builder.getUnitAttr());
    // The MLIR libraries are built without assertions, so each pass is verified.
    auto checked = [&](LogicalResult result) {
      return succeeded(result) && succeeded(verify(module));
    };
    auto onEach = [&](auto pass) {
      return checked(
          failableParallelForEach(&context, llvm::to_vector(module.getOps<func::FuncOp>()), pass));
    };
    if (!checked(success()) || !onEach(ntt::simplify) ||
        !checked(ntt::fuse(module, settings.frugal)) ||
        !checked(tune(module, session, settings.goal)))
      return failure();

    Outcome outcome;
    outcome.kernels.stages["ntt"] = print(module);
    for (const Step &step : loweringSteps()) {
      if (&step == &loweringSteps().back())
        outcome.kernels.stages["zq"] = print(module);
      if (!checked(runStep(step, module, session)))
        return failure();
    }
    outcome.kernels.selected = print(module);
    if (!onEach([](func::FuncOp each) { return avr::lowerFunction(each, avr::Effort::Final); }))
      return failure();
    outcome.kernels.stages["avr"] = print(module);
    outcome.kernels.assembly = avr::emitAssembly(module);
    outcome.kernels.flashBytes = avr::flashBytes(module);
    outcome.kernels.usesElpm = settings.far;
    for (auto table : module.getOps<avr::TableOp>())
      outcome.tableBytes += table.getBytes().size();
    for (auto function : module.getOps<func::FuncOp>())
      if (function.isPublic())
        addReport(function, outcome);
    return outcome;
  }

  llvm::Error error() const {
    return inputError(place, problem,
                      "split the function into smaller ones, or choose another reduction");
  }

private:
  void addReport(func::FuncOp function, Outcome &outcome) {
    KernelReport report = avr::measure(function);
    report.name = function.getName().drop_front(spec.name.size() + 1).str();
    auto strategy = function->getAttrOfType<StringAttr>(zq::kStrategyAttr);
    report.strategy = strategy ? strategy.str() : spec.reduction;
    report.resultMax = function->getAttrOfType<zq::RangeAttr>(zq::kResultAttr).getValue().hi;
    if (report.name == "ntt")
      report.multiplicationCycles = countMultiplication(function, session);
    bool isSchemes = llvm::any_of(request.schemeFunctions,
                                  [&](const Function &known) { return known.name == report.name; });
    bool isRuntimes = isSchemes || report.name == "ntt" || report.name == "intt";
    unsigned above = isRuntimes && request.stackAbove.empty() ? request.runtimeStackBytes : 0;
    if (auto found = request.stackAbove.find(report.name); found != request.stackAbove.end())
      above = found->second;
    outcome.stackBytes =
        std::max({outcome.stackBytes, report.stackBytes + above, request.runtimeStackBytes});
    outcome.kernels.reports.push_back(std::move(report));
  }

  const Spec &spec;
  const KernelRequest &request;
  MLIRContext context;
  Session session;
  Place place;
  std::string problem;
};

unsigned without(unsigned total, unsigned part) { return total - std::min(total, part); }

Settings firstSettings(const Spec &spec, const KernelRequest &request) {
  // The application is left half of the part's flash, and an eighth whatever the budget allows.
  unsigned flash = std::min(spec.flashBudget.value_or(spec.device.flashBytes / 2),
                            spec.device.flashBytes / 8 * 7);
  Goal goal{spec.reduction, spec.optimizeSize, without(flash, request.runtimeFlashBytes),
            spec.flashBudget.has_value()};
  // A scheme has many kernels, and spends most of its time outside them.
  if (!request.schemeFunctions.empty())
    goal.bytesWorthACycle /= 4;
  if (spec.stackBudget)
    goal.stack = without(*spec.stackBudget, request.runtimeStackBytes);
  return {goal, spec.optimizeSize, spec.farTables && spec.device.hasElpm};
}

llvm::Error overBudget(const Spec &spec, StringRef what, unsigned needed, unsigned allowed) {
  return inputError(spec.placeOf(("budget." + what).str()),
                    "the " + what + " budget of " + Twine(allowed) + " bytes is " +
                        Twine(needed - allowed) + " bytes too small",
                    "raise it to " + Twine(needed) + ", or try another reduction or layout");
}

} // namespace

llvm::Expected<Kernels> compileKernels(const Spec &spec, const KernelRequest &request) {
  Pipeline pipeline(spec, request);
  Settings settings = firstSettings(spec, request);
  Goal &goal = settings.goal;
  // Each round that falls short asks for less, until there is nothing left to give up.
  for (unsigned shortfalls = 0;;) {
    FailureOr<Outcome> outcome = pipeline.run(settings);
    if (failed(outcome)) {
      if (std::exchange(goal.keepsTrials, true) && std::exchange(settings.frugal, true))
        return pipeline.error();
      continue;
    }
    unsigned flash = outcome->kernels.flashBytes + request.runtimeFlashBytes;
    unsigned stack = outcome->stackBytes;
    unsigned flashLimit = std::min(spec.flashBudget.value_or(~0U), spec.device.flashBytes);
    bool hasFunctions = !spec.functions.empty();
    if (outcome->tableBytes > kNearTableBytes && spec.device.hasElpm && !settings.far) {
      settings.far = true;
    } else if (hasFunctions && !settings.frugal &&
               stack >
                   spec.stackBudget.value_or(without(spec.device.ramBytes, 2 * spec.polyBytes()))) {
      settings.frugal = true;
    } else if (stack > spec.stackBudget.value_or(~0U)) {
      if (goal.stack == 0U)
        return overBudget(spec, "stack", stack, spec.stackBudget.value_or(0));
      goal.stack = 0;
    } else if (flash <= flashLimit) {
      return std::move(outcome->kernels);
    } else if (goal.flash != 0U) {
      goal.flash = ++shortfalls > 2 ? 0 : without(goal.flash.value_or(0), 2 * (flash - flashLimit));
    } else if (flash > spec.device.flashBytes) {
      return inputError(spec.placeOf("mcu"),
                        "the library takes " + Twine(flash) + " bytes of flash, and " +
                            spec.device.name + " has " + Twine(spec.device.flashBytes),
                        "choose a larger part, a smaller n, or reduction = \"auto\"");
    } else {
      return overBudget(spec, "flash", flash, flashLimit);
    }
  }
}

} // namespace nttc
