#include "compiler/pipeline/Compilation.h"

#include "compiler/lift/Lift.h"
#include "compiler/lowering/Target.h"
#include "compiler/pipeline/CompilerFault.h"
#include "compiler/pipeline/Passes.h"
#include "dialects/Attributes.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/Process.h"

#include <fstream>

using namespace mlir;

namespace nttc {
namespace {

std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, OpPrintingFlags().assumeVerified());
  return text;
}

} // namespace

Compilation::Compilation(const Spec &spec, ArrayRef<KernelRequest> variants)
    : spec(spec), variants(variants), defaults(defaultLimits(spec, variants.front())) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadAllAvailableDialects();
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    if (!std::exchange(awaitsProblem, false))
      return;
    problem = diagnostic.str();
    place = this->spec.placeOf("");
    if (auto location = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
      place = {location.getFilename().str(), location.getLine(), location.getColumn()};
  });
}

const Function *Compilation::sourceOf(func::FuncOp function) const {
  for (const Function &source :
       llvm::concat<const Function>(spec.functions, variants.front().schemeFunctions))
    if (spec.name + "_" + source.kernelName() == function.getName())
      return &source;
  return nullptr;
}

std::string Compilation::bareName(func::FuncOp function) const {
  const Function *source = sourceOf(function);
  return source ? source->name : function.getName().drop_front(spec.name.size() + 1).str();
}

bool Compilation::attempt(ModuleOp module, function_ref<LogicalResult()> step) {
  if (isFatal)
    return false;
  awaitsProblem = true;
  if (succeeded(step()))
    return true;
  if (lowering::isOutOfRegisters(module))
    return false;
  isFatal = true;
  if (auto offered = module->getAttrOfType<StringAttr>(kRemedyAttr))
    remedy = offered.str();
  // For whoever mends the fault. The module still has the copy that a failed proof compares with.
  else if (std::optional<std::string> path = llvm::sys::Process::GetEnv("NTTC_FAULT_IR"))
    std::ofstream(*path) << print(module);
  return false;
}

/// The MLIR libraries are built without assertions, so the manager's verifier must stay on.
bool Compilation::runPasses(ModuleOp module, function_ref<void(OpPassManager &)> add) {
  PassManager passes(&context);
  add(passes);
  return attempt(module, [&] { return passes.run(module); });
}

llvm::Error Compilation::error() const {
  if (!isFatal)
    return inputError(place, problem,
                      "split the function into smaller ones, or choose another reduction");
  return remedy.empty() ? llvm::make_error<CompilerFault>(problem)
                        : inputError(place, problem, remedy);
}

/// The room is that of the default limit, so that no budget changes the candidates.
void Compilation::setGoal(ModuleOp module, bool isSmall) {
  auto forKernels = [&](int64_t flash) -> unsigned {
    return std::max<int64_t>(0, flash - variants.front().runtimeFlashBytes);
  };
  std::optional<unsigned> flash;
  if (spec.flashBudget)
    flash = forKernels(*spec.flashBudget);
  module->setAttr(ntt::kGoalAttr,
                  ntt::GoalAttr::get(&context, spec.reduction, isSmall, forKernels(defaults.flash),
                                     flash, spec.stackBudget));
}

OwningOpRef<ModuleOp> Compilation::import(const KernelRequest &request,
                                          const ntt::ImportOptions &options) {
  OwningOpRef<ModuleOp> module = ntt::importSpec(&context, spec, request.schemeFunctions, options);
  SmallVector<Attribute> wiping;
  for (auto function : llvm::make_early_inc_range(module->getOps<func::FuncOp>())) {
    const std::string name = bareName(function);
    if (request.wanted && !request.wanted->contains(name))
      function.erase();
    // A scheme wipes after the kernels that it alone calls, if it has secrets. The one value of
    // `reduce_coeff` is in its caller's registers anyway.
    else if (spec.wipe && spec.offers(name) && name != "reduce_coeff" &&
             std::ranges::count(request.schemeFunctions, name, &Function::name) == 0)
      wiping.push_back(function.getSymNameAttr());
  }
  lowering::targetOf(*module).configure(*module, spec, wiping);
  if (isPortable)
    (*module)->setAttr(lowering::kPortableAttr, UnitAttr::get(&context));
  return module;
}

OwningOpRef<ModuleOp> Compilation::lift(const KernelRequest &request, const Method &method) {
  const bool keepsTransforms = method.keepsTransforms && (!spec.lift || spec.lift->empty());
  OwningOpRef<ModuleOp> &known = lifted[{request.wanted, method.isSmall, keepsTransforms}];
  if (!known) {
    known = import(request, {{}, keepsTransforms});
    if (const auto dense = lift::denseMakers(*known); !dense.empty())
      known = import(request, {dense, keepsTransforms});
    setGoal(*known, method.isSmall);
    attempt(*known, [&] { return verify(*known); });
    runPasses(*known, [&](OpPassManager &passes) { addLifting(passes, keepsTransforms); });
  }
  return known->clone();
}

Draft *Compilation::draft(size_t variant, const Method &method) {
  auto [known, isNew] = draftsByMethod.try_emplace({variants[variant].wanted, method});
  if (!isNew || isFatal)
    return known->second;
  OwningOpRef<ModuleOp> module = lift(variants[variant], method);
  lowering::targetOf(*module).setRoomy(*module, spec, method.isRoomy);
  if (!runPasses(*module, [&](OpPassManager &passes) { addFusion(passes, method.cut, benches); }))
    return nullptr;
  setGoal(*module, spec.optimizeSize);
  std::unique_ptr<Draft> &draft = draftsByText[print(*module)];
  if (!draft) {
    tuner::Tuner tuner(*module, *benches);
    draft = std::make_unique<Draft>(std::move(module), std::move(tuner));
  }
  return known->second = draft.get();
}

tuner::Runtime Compilation::runtimeOf(size_t variant, ModuleOp module) const {
  const KernelRequest &request = variants[variant];
  tuner::Runtime runtime{{static_cast<int64_t>(request.runtimeCycles), request.runtimeFlashBytes,
                          request.runtimeStackBytes}};
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.isPublic())
      continue;
    const std::string name = bareName(function);
    auto runs = request.runs.find(name);
    auto above = request.stackAbove.find(name);
    runtime.runs[function.getName().str()] = runs == request.runs.end() ? 1 : runs->second;
    runtime.stackAbove[function.getName().str()] =
        above == request.stackAbove.end() ? 0 : above->second;
  }
  return runtime;
}

template <typename Answer>
std::optional<Answer> Compilation::ask(size_t variant, Draft &draft, auto question,
                                       auto... arguments) {
  FailureOr<Answer> answer;
  attempt(*draft.module, [&]() -> LogicalResult {
    return answer = (draft.tuner.*question)(runtimeOf(variant, *draft.module), arguments...);
  });
  return std::move(answer);
}

std::optional<tuner::Tuning> Compilation::favourite(size_t variant, Draft &draft) {
  return ask<tuner::Tuning>(variant, draft, &tuner::Tuner::favourite);
}

std::optional<tuner::Tuning> Compilation::within(size_t variant, Draft &draft,
                                                 const tuner::Limits &limits,
                                                 int64_t favouriteCycles) {
  return ask<tuner::Tuning>(variant, draft, &tuner::Tuner::within, limits, favouriteCycles);
}

std::optional<tuner::Cost> Compilation::quickCost(size_t variant, Draft &draft) {
  return ask<tuner::Cost>(variant, draft, &tuner::Tuner::quickCost);
}

std::optional<tuner::Cost> Compilation::overhead(size_t variant, Draft &draft) {
  return ask<tuner::Cost>(variant, draft, &tuner::Tuner::overhead);
}

std::optional<int64_t> Compilation::leastCycles(size_t variant, Draft &draft,
                                                const tuner::Limits &limits) {
  return ask<int64_t>(variant, draft, &tuner::Tuner::leastCycles, limits);
}

std::optional<int64_t> Compilation::leastFlash(size_t variant, Draft &draft) {
  return ask<int64_t>(variant, draft, &tuner::Tuner::leastFlash);
}

bool Compilation::searchShallower(size_t variant, Draft &draft, int64_t stack) {
  return attempt(*draft.module, [&] {
    return draft.tuner.searchShallower(runtimeOf(variant, *draft.module), stack);
  });
}

bool Compilation::tuneUnplanned(ModuleOp module) {
  return attempt(
      module, [&] { return tuner::Tuner(module, *benches, {.keepsPlans = true}).applyQuickly(); });
}

bool Compilation::runStage(ModuleOp module, function_ref<void(OpPassManager &)> add,
                           std::string &text) {
  if (!runPasses(module, add))
    return false;
  text = print(module);
  return true;
}

std::map<std::string, unsigned> Compilation::preparedBytesOf(ModuleOp module) const {
  std::map<std::string, unsigned> bytes;
  for (auto function : module.getOps<func::FuncOp>())
    if (const Function *source = sourceOf(function);
        function.isPublic() && source && !source->result.maker.empty())
      bytes[bareName(function)] =
          cast<zq::BufferType>(function.getArgument(0).getType()).byteSize() /
          std::max(1U, source->resultLength());
  return bytes;
}

KernelReport Compilation::withProvenFacts(KernelReport report, func::FuncOp function) const {
  report.name = bareName(function);
  zq::ArithmeticAttr arithmetic = zq::arithmeticOf(function);
  report.strategy = arithmetic ? arithmetic.getStrategy().str() : spec.reduction;
  Interval left = function->getAttrOfType<zq::RangeAttr>(zq::kResultAttr).getValue();
  // That bound is proven on the expression, and kernels know only which bits they keep.
  if (const Function *source = sourceOf(function);
      source && source->result.kind == Storage::Kind::Small)
    left = left.meet({-Int{source->result.size}, source->result.size});
  report.resultMin = std::min<Int>(left.lo, 0);
  report.resultMax = std::max<Int>(left.hi, 0);
  if (auto primes = function->getAttrOfType<DenseI64ArrayAttr>(kPrimesAttr))
    report.primes = primes.asArrayRef().vec();
  return report;
}

std::optional<Outcome> Compilation::build(size_t variant, Draft &draft,
                                          const tuner::Tuning *tuning) {
  if (tuning)
    draft.tuner.apply(*tuning);
  else if (!attempt(*draft.module, [&] { return draft.tuner.applyQuickly(); }))
    return std::nullopt;
  OwningOpRef<ModuleOp> module = draft.module->clone();
  Kernels kernels{.variant = variant};
  if (!runStage(
          *module, [](OpPassManager &passes) { passes.addPass(createProveCalls()); },
          kernels.stages["ntt"]))
    return std::nullopt;
  kernels.preparedBytes = preparedBytesOf(*module);
  if (!runStage(*module, addLoweringToZq, kernels.stages["zq"]) ||
      !runStage(*module, spec.target == Target::Avr ? addSelection : addUnprovenSelection,
                kernels.selected) ||
      !runStage(*module, addBackend, kernels.stages["avr"]))
    return std::nullopt;
  return summarise(variant, *module, std::move(kernels));
}

Outcome Compilation::summarise(size_t variant, ModuleOp module, Kernels kernels) const {
  const tuner::Runtime runtime = runtimeOf(variant, module);
  const lowering::Target &target = lowering::targetOf(module);
  lowering::Listing listing = target.list(module);
  Outcome outcome{.cost = runtime.cost, .needsFarTables = listing.needsFarTables};
  kernels.assembly = std::move(listing.assembly);
  kernels.flashBytes = listing.flashBytes;
  kernels.hasFarTables = listing.hasFarTables;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.isPublic())
      continue;
    KernelReport &report =
        kernels.reports.emplace_back(withProvenFacts(target.measure(function), function));
    if (report.name == "ntt")
      report.multiplicationCycles = tuner::countMultiplication(function);
    const std::string symbol = function.getName().str();
    outcome.cost.ram =
        std::max(outcome.cost.ram, runtime.stackAbove.at(symbol) + report.stackBytes);
    outcome.cost.cycles += runtime.runs.at(symbol) * static_cast<int64_t>(report.cycles);
  }
  outcome.cost.flash += kernels.flashBytes;
  outcome.kernels = std::move(kernels);
  return outcome;
}

} // namespace nttc
