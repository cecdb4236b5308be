// nttc._compiler: the compiler's entry points. Results cross as JSON, which Python types.
#include "compiler/avr/Device.h"
#include "compiler/avr/ReadPart.h"
#include "compiler/c/Compile.h"
#include "compiler/language/Parser.h"
#include "compiler/math/Polynomial.h"
#include "compiler/pipeline/Kernels.h"
#include "compiler/spec/ReadSpec.h"
#include "dialects/zq/StrategyNames.h"
#include "tools/python/ChooserBindings.h"
#include "tools/python/EngineBindings.h"
#include "tools/python/Errors.h"
#include "tools/python/FrontBindings.h"
#include "tools/python/ImageProofBindings.h"

#include "llvm/Support/FormatVariadic.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace py = pybind11;
namespace json = llvm::json;
using namespace nttc;

namespace {

std::string serialise(const json::Value &value) { return llvm::formatv("{0}", value); }

template <typename Value>
json::Object toObject(const std::map<std::string, Value> &map) {
  json::Object object;
  for (const auto &[key, value] : map)
    object[key] = value;
  return object;
}

template <typename Enum>
const char *enumName(Enum value, std::initializer_list<const char *> names) {
  return std::data(names)[static_cast<size_t>(value)];
}

json::Value describe(const avr::Device &device) {
  return json::Object{{"name", device.name},
                      {"family", enumName(device.family, {"AVRe", "AVRxm", "AVRxt"})},
                      {"flash_bytes", device.flashBytes},
                      {"flash_start", device.flashStart},
                      {"ram_bytes", device.ramBytes},
                      {"ram_start", device.ramStart},
                      {"pc_bytes", device.pcBytes},
                      {"has_multiplier", device.hasMultiplier},
                      {"has_long_calls", device.hasLongCalls},
                      {"has_elpm", device.hasElpm},
                      {"has_aes_unit", device.hasAesUnit}};
}

json::Value describe(const Spec &spec) {
  json::Object functions;
  for (const Function &function : spec.functions)
    functions[function.name] = function.text;
  return json::Object{
      {"name", spec.name},
      {"target", targetName(spec.target)},
      {"lanes", spec.lanes},
      {"n", spec.n},
      {"q", spec.q},
      {"reduction", spec.reduction},
      {"layout", layoutName(spec.layout)},
      {"mcu", spec.part.name},
      {"wrap", wrapName(spec.wrap)},
      {"lift", spec.lift && spec.lift->empty() ? json::Value("auto") : json::Value(spec.lift)},
      {"layers", spec.layers},
      {"root", spec.root},
      {"order", spec.listedOrder.empty() ? json::Value(nameOf(spec.naturalOrder, kOrderNames))
                                         : json::Array(spec.listedOrder)},
      {"modulus", modulusText(spec.n, spec.wrap)},
      {"ways", spec.ways},
      {"stores_lazily", spec.storesLazily()},
      {"block_size", spec.blockSize()},
      {"output", nameOf(spec.lazyOutput, kOutputNames)},
      {"optimize", nameOf(spec.optimizeSize, kOptimizeNames)},
      {"tables", tablesName(spec.tables)},
      {"wipe", spec.wipe},
      {"flash_budget", spec.flashBudget},
      {"stack_budget", spec.stackBudget},
      {"self_test", spec.selfTest},
      {"sha3", spec.sha3},
      {"seeds", spec.seeds},
      {"constants", toObject(spec.constants)},
      {"functions", std::move(functions)},
      {"exports", spec.exports ? json::Value(*spec.exports) : nullptr},
      {"url", spec.url},
      {"coeff_bits", spec.coeffBits()},
      {"coeff_bytes", spec.coeffBytes()},
      {"stored_bits", spec.storedBits()},
      {"poly_bytes", spec.polyBytes()}};
}

json::Value describe(const KernelReport &report) {
  json::Array profile;
  for (const auto &pass : report.profile)
    profile.push_back(json::Object{{"name", pass.name},
                                   {"butterflies", pass.butterflies},
                                   {"coefficients", pass.coefficients},
                                   {"cycles", toObject(pass.cycles)}});
  return json::Object{{"name", report.name},
                      {"cycles", report.cycles},
                      {"flash_bytes", report.flashBytes},
                      {"stack_bytes", report.stackBytes},
                      {"strategy", report.strategy},
                      {"result_min", report.resultMin},
                      {"primes", report.primes},
                      {"result_max", report.resultMax},
                      {"multiplication_cycles", report.multiplicationCycles},
                      {"profile", std::move(profile)}};
}

json::Value describe(const Kernels &kernels) {
  json::Array reports;
  for (const KernelReport &report : kernels.reports)
    reports.push_back(describe(report));
  std::map<std::string, std::string> stages = kernels.stages;
  if (!stages.contains("c"))
    stages["asm"] = kernels.assembly;
  return json::Object{
      {"variant", kernels.variant},        {"reports", std::move(reports)},
      {"flash_bytes", kernels.flashBytes}, {"prepared_bytes", toObject(kernels.preparedBytes)},
      {"stages", toObject(stages)},        {"selected", kernels.selected},
      {"uses_elpm", kernels.hasFarTables}};
}

/// The values of each key that has a fixed set of them. The first is the default, if there is one.
json::Value describeOptions() {
  json::Array reductions{"auto"};
  for (const StrategyName &strategy : strategyNames())
    reductions.push_back(strategy.name);
  return json::Object{
      {"layout", json::Array(kLayoutNames)},     {"wrap", json::Array(kWrapNames)},
      {"order", json::Array(kOrderNames)},       {"output", json::Array(kOutputNames)},
      {"optimize", json::Array(kOptimizeNames)}, {"tables", json::Array(kTablesNames)},
      {"reduction", std::move(reductions)}};
}

Spec read(const std::string &text, const std::string &fileName,
          const std::vector<std::string> &overrides, const py::function &toUtf8,
          const std::vector<std::string> &schemeKeys, const py::function &readScheme) {
  auto decode = [&](llvm::StringRef bytes) {
    return toUtf8(py::bytes(bytes.data(), bytes.size())).cast<std::optional<std::string>>();
  };
  auto readRing = [&](KeyReader &keys) {
    return readScheme(&keys).cast<std::optional<FixedRing>>();
  };
  return valueOrThrow(
      readSpec(text, fileName, overrides, {schemeKeys, readRing}, avr::readPart, decode));
}

/// One of the library's own kernels. `transform` is the storage of what NAME_ntt leaves.
Function parse(const Spec &spec, const std::string &name, const std::string &text,
               std::map<std::string, int64_t> numbers, NamedConstants transforms) {
  Scope scope = spec.scope();
  scope.polynomials.clear();
  scope.functions.clear();
  scope.numbers = std::move(numbers);
  scope.constants = std::move(transforms);
  scope.storages["transform"] = {.lazy = spec.storesLazily()};
  llvm::Expected<Function> kernel = parseFunction(scope, name, text, spec.placeOf(""));
  if (!kernel)
    kernel = llvm::make_error<CompilerFault>("the kernel " + name +
                                             " is refused: " + llvm::toString(kernel.takeError()));
  return valueOrThrow(std::move(kernel));
}

void bindSpec(py::module_ &module) {
  using Polynomial = const std::vector<int64_t> &;
  py::class_<FixedRing>(module, "FixedRing")
      .def(py::init<std::string, unsigned, int64_t, unsigned, int64_t>(), py::arg("title"),
           py::arg("n"), py::arg("q"), py::arg("layers"), py::arg("root"));
  py::class_<KernelRequest>(module, "Request")
      .def(py::init())
      .def_readwrite("functions", &KernelRequest::schemeFunctions)
      .def_readwrite("wanted", &KernelRequest::wanted)
      .def_readwrite("runs", &KernelRequest::runs)
      .def_readwrite("stack_above", &KernelRequest::stackAbove)
      .def_readwrite("runtime_cycles", &KernelRequest::runtimeCycles)
      .def_readwrite("runtime_flash_bytes", &KernelRequest::runtimeFlashBytes)
      .def_readwrite("runtime_stack_bytes", &KernelRequest::runtimeStackBytes)
      .def_readwrite("default_flash", &KernelRequest::defaultFlash);
  py::class_<c::Parameter>(module, "CParameter").def(py::init<std::string, bool>());
  py::class_<c::Signature>(module, "CSignature").def(py::init<std::vector<c::Parameter>, bool>());
  py::class_<Spec>(module, "Spec")
      .def(py::init(&read))
      .def_readonly("functions", &Spec::functions)
      .def("files",
           [](const Spec &spec) {
             return std::vector<py::bytes>(spec.files.begin(), spec.files.end());
           })
      .def("describe", [](const Spec &spec) { return serialise(describe(spec)); })
      .def("place", &Spec::placeOf)
      .def("offers", [](const Spec &spec, const std::string &name) { return spec.offers(name); })
      .def("parse", parse)
      .def("block_exponents", [](const Spec &spec) { return spec.transform().blockExponents(); })
      .def("transform", [](const Spec &spec, Polynomial a) { return spec.transform().apply(a); })
      .def("multiply", [](const Spec &spec, Polynomial a,
                          Polynomial b) { return multiplyInRing(a, b, spec.q, spec.wrap); })
      .def(
          "compile",
          [](const Spec &spec, const std::vector<KernelRequest> &variants) {
            return serialise(describe(valueOrThrow(compileKernels(spec, variants))));
          },
          py::call_guard<py::gil_scoped_release>())
      .def(
          "compile_c",
          [](const Spec &spec, const KernelRequest &request, const c::Signatures &signatures) {
            return serialise(describe(valueOrThrow(c::compile(spec, request, signatures))));
          },
          py::call_guard<py::gil_scoped_release>());
}

} // namespace

PYBIND11_MODULE(_compiler, module) {
  py::register_exception<SpecError>(module, "SpecError", PyExc_ValueError);
  py::register_exception<InternalError>(module, "InternalError", PyExc_RuntimeError);
  module.attr("version") = NTTC_VERSION;
  bindFront(module);
  bindChooser(module);
  bindImageProof(module);
  bindSpec(module);
  bindEngine(module);

  module.def("devices", [] {
    json::Array devices;
    for (const avr::Device &device : avr::allDevices())
      devices.push_back(describe(device));
    return serialise(std::move(devices));
  });
  module.def("options", [] { return serialise(describeOptions()); });
  module.def("strategies", [] {
    std::vector<std::pair<std::string, unsigned>> strategies;
    for (const StrategyName &strategy : strategyNames())
      strategies.emplace_back(strategy.name, strategy.maxBits);
    return strategies;
  });
}
