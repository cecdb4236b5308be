// Most results are defined by the spec alone, and their kernels get plans of their own. A lazy
// result or a prepared factor also shows how it was computed, so it is computed as on the AVR.
#include "compiler/c/Compile.h"

#include "compiler/c/Passes.h"
#include "compiler/lowering/Target.h"
#include "compiler/pipeline/Compilation.h"
#include "compiler/pipeline/CompilerFault.h"
#include "compiler/pipeline/Passes.h"

#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace nttc::c {
namespace {

/// The symbols of the exported functions that leave more than residues.
std::vector<std::string> symbolsAsOnAvr(const Spec &spec) {
  std::vector<std::string> symbols;
  if (spec.storesLazily() && spec.offers("ntt"))
    symbols.push_back(spec.name + "_ntt");
  for (const Function &function : spec.functions)
    if (spec.offers(function.name) && (function.result.lazy || !function.result.maker.empty()))
      symbols.push_back(spec.name + "_" + function.kernelName());
  return symbols;
}

Spec withoutLimits(Spec spec) {
  spec.part = lowering::avrTarget().defaultPart();
  spec.optimizeSize = false;
  spec.flashBudget = spec.stackBudget = std::nullopt;
  return spec;
}

Spec withoutAvrKeys(Spec spec) {
  spec.reduction = "auto";
  spec.tables = Tables::Auto;
  return withoutLimits(std::move(spec));
}

void markWithCallees(func::FuncOp function) {
  function->setAttr(kAsOnAvrAttr, UnitAttr::get(function.getContext()));
  for (auto call : function.getOps<func::CallOp>())
    markWithCallees(SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr()));
}

class Compiler {
public:
  Compiler(Spec given, const KernelRequest &request, const Signatures &signatures)
      : spec(std::move(given)), signatures(signatures), compilation(spec, request) {}

  /// Null after a failure.
  Draft *draft(const Method &method) { return compilation.draft(0, method); }
  Draft *plainDraft() {
    compilation.makePortable();
    return draft({});
  }
  bool isFavourite(Draft &draft, const KernelRequest &request) {
    const std::optional<tuner::Cost> cost = compilation.quickCost(0, draft);
    return cost && surelyFits(*cost, spec, request);
  }
  llvm::Error error() { return compilation.error(); }

  llvm::Expected<Kernels> lower(Draft &draft, ArrayRef<std::string> asOnAvr) {
    ModuleOp module = *draft.module;
    for (const std::string &symbol : asOnAvr)
      markWithCallees(module.lookupSymbol<func::FuncOp>(symbol));
    llvm::for_each(module.getOps<func::FuncOp>(), plan);
    Kernels kernels;
    auto proveCalls = [](OpPassManager &passes) { passes.addPass(createProveCalls()); };
    if (!compilation.tuneUnplanned(module) ||
        !compilation.runStage(module, proveCalls, kernels.stages["ntt"]))
      return error();
    kernels.preparedBytes = compilation.preparedBytesOf(module);
    if (!compilation.runStage(module, addLoweringToZq, kernels.stages["zq"]))
      return error();
    return convert(module, std::move(kernels));
  }

  llvm::Expected<Kernels> convertFrom(const Kernels &avr) {
    Kernels kernels{.stages = {{"ntt", avr.stages.at("ntt")}, {"zq", avr.stages.at("zq")}},
                    .preparedBytes = avr.preparedBytes};
    auto module = parseSourceString<ModuleOp>(kernels.stages["zq"], &compilation.mlirContext());
    return convert(*module, std::move(kernels));
  }

private:
  void declare(func::FuncOp function) const {
    Builder builder(function);
    const Signature &signature = signatures.at(function.getName().str());
    if (signature.wipes)
      function->setAttr(kWipesAttr, builder.getUnitAttr());
    for (auto [number, parameter] : llvm::enumerate(signature.parameters)) {
      function.setArgAttr(number, kTypeAttr, builder.getStringAttr(parameter.type));
      if (parameter.isBytes)
        function.setArgAttr(number, kUnitAttr, builder.getI64IntegerAttr(8));
    }
  }

  llvm::Expected<Kernels> convert(ModuleOp module, Kernels kernels) {
    std::vector<std::string> symbols;
    for (auto function : module.getOps<func::FuncOp>()) {
      if (!function.isPublic())
        continue;
      declare(function);
      symbols.push_back(function.getName().str());
      kernels.reports.push_back(compilation.withProvenFacts({}, function));
    }
    FailureOr<std::string> text;
    if (!compilation.runStage(module, addConversion, kernels.stages["emitc"]) ||
        !compilation.attempt(module, [&]() -> LogicalResult { return text = print(module); }))
      return error();
    kernels.stages["c"] = std::move(*text);
    for (auto [symbol, report] : llvm::zip(symbols, kernels.reports))
      report.stackBytes = stackOf(module.lookupSymbol(symbol));
    return kernels;
  }

  Spec spec;
  const Signatures &signatures;
  Compilation compilation;
};

llvm::Expected<Kernels> compileAsOnAvr(const Spec &spec, const KernelRequest &request,
                                       const Signatures &signatures,
                                       ArrayRef<std::string> symbols) {
  // How a scheme shares a budget with its kernels depends on variants that only the AVR has.
  const bool hasScheme = !request.schemeFunctions.empty();
  Compiler compiler(hasScheme ? withoutLimits(spec) : spec, request, signatures);
  if (hasScheme || !spec.optimizeSize)
    if (Draft *draft = compiler.draft(kFavourite);
        draft && (hasScheme || compiler.isFavourite(*draft, request)))
      return compiler.lower(*draft, symbols);
  llvm::Expected<Kernels> avr = compileKernels(spec, request);
  return avr ? compiler.convertFrom(*avr) : avr.takeError();
}

} // namespace

llvm::Expected<Kernels> compile(const Spec &spec, const KernelRequest &request,
                                const Signatures &signatures) {
  if (const std::vector<std::string> symbols = symbolsAsOnAvr(spec); !symbols.empty()) {
    llvm::Expected<Kernels> kernels = compileAsOnAvr(spec, request, signatures, symbols);
    if (kernels || kernels.errorIsA<CompilerFault>())
      return kernels;
    // The AVR has no such library, so there are no bytes to agree with.
    llvm::consumeError(kernels.takeError());
  }
  Compiler compiler(withoutAvrKeys(spec), request, signatures);
  Draft *draft = compiler.plainDraft();
  return draft ? compiler.lower(*draft, {}) : compiler.error();
}

} // namespace nttc::c
