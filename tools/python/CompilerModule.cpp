// nttc._compiler: the compiler's entry points. Results cross as JSON, which nttc.library types.
#include "compiler/Compile.h"
#include "compiler/spec/StrategyNames.h"

#include "llvm/Support/FormatVariadic.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace py = pybind11;
namespace json = llvm::json;
using namespace nttc;

namespace {

struct SpecError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename T>
T valueOrThrow(llvm::Expected<T> result) {
  if (result)
    return std::move(*result);
  std::string message = llvm::toString(result.takeError());
  throw SpecError(json::isUTF8(message) ? message : json::fixUTF8(message));
}

std::string serialise(const json::Value &value) { return llvm::formatv("{0}", value); }

template <typename Value>
json::Object toObject(const std::map<std::string, Value> &map) {
  json::Object object;
  for (const auto &[key, value] : map)
    object[key] = value;
  return object;
}

template <typename Enum>
const char *nameOf(Enum value, std::initializer_list<const char *> names) {
  return std::data(names)[static_cast<size_t>(value)];
}

json::Value describe(const Device &device) {
  return json::Object{{"name", device.name},
                      {"family", nameOf(device.family, {"AVRe", "AVRxm", "AVRxt"})},
                      {"flash_bytes", device.flashBytes},
                      {"ram_bytes", device.ramBytes},
                      {"ram_start", device.ramStart},
                      {"pc_bytes", device.pcBytes},
                      {"has_multiplier", device.hasMultiplier},
                      {"has_long_calls", device.hasLongCalls},
                      {"has_elpm", device.hasElpm},
                      {"has_aes_unit", device.hasAesUnit}};
}

json::Value describe(const SchemeSpec &scheme) {
  json::Object keys{
      {"kind", nameOf(scheme.kind, {"ring-lwe", "ml-kem-512", "ml-kem-768", "ml-kem-1024"})}};
  if (scheme.kind != SchemeSpec::Kind::RingLwe)
    return keys;
  keys["s"] = scheme.s;
  keys["sampler"] = nameOf(scheme.sampler, {"cdt", "knuth-yao", "binomial"});
  keys["precision"] = scheme.precision;
  keys["prng"] = nameOf(scheme.prng, {"aes128", "aes256", "aes128-hw"});
  keys["drop_bits"] = scheme.dropBits;
  keys["redundancy"] = scheme.redundancy;
  keys["a_seed"] = scheme.aSeed;
  return keys;
}

json::Value describe(const Spec &spec) {
  json::Object functions;
  for (const Function &function : spec.functions)
    functions[function.name] = function.text;
  return json::Object{{"name", spec.name},
                      {"n", spec.n},
                      {"q", spec.q},
                      {"reduction", spec.reduction},
                      {"layout", layoutName(spec.layout)},
                      {"mcu", spec.device.name},
                      {"wrap", spec.cyclic ? "cyclic" : "negacyclic"},
                      {"layers", spec.layers},
                      {"root", spec.root},
                      {"order", spec.naturalOrder ? "natural" : "bit-reversed"},
                      {"output", spec.lazyOutput ? "lazy" : "canonical"},
                      {"optimize", spec.optimizeSize ? "size" : "speed"},
                      {"tables", spec.farTables ? "far" : "near"},
                      {"flash_budget", spec.flashBudget},
                      {"stack_budget", spec.stackBudget},
                      {"self_test", spec.selfTest},
                      {"functions", std::move(functions)},
                      {"scheme", spec.scheme ? describe(*spec.scheme) : nullptr}};
}

json::Value describe(const KernelReport &report) {
  json::Array profile;
  for (const PassProfile &pass : report.profile)
    profile.push_back(json::Object{{"name", pass.name},
                                   {"butterflies", pass.butterflies},
                                   {"coefficients", pass.coefficients},
                                   {"cycles", toObject(pass.cycles)}});
  return json::Object{{"name", report.name},
                      {"cycles", report.cycles},
                      {"flash_bytes", report.flashBytes},
                      {"stack_bytes", report.stackBytes},
                      {"strategy", report.strategy},
                      {"result_max", report.resultMax},
                      {"multiplication_cycles", report.multiplicationCycles},
                      {"profile", std::move(profile)}};
}

json::Value describe(const Library &library) {
  json::Array kernels;
  for (const KernelReport &report : library.kernels.reports)
    kernels.push_back(describe(report));
  std::map<std::string, std::string> stages = library.kernels.stages;
  stages["asm"] = library.kernels.assembly;
  return json::Object{
      {"kernels", std::move(kernels)},
      {"kernel_flash_bytes", library.kernels.flashBytes},
      {"stages", toObject(stages)},
      {"files", toObject(library.files)},
      {"notes", library.scheme ? json::Array(library.scheme->notes) : json::Array()},
      {"facts", library.scheme ? json::Object(library.scheme->facts) : json::Object()}};
}

} // namespace

PYBIND11_MODULE(_compiler, module) {
  py::register_exception<SpecError>(module, "SpecError", PyExc_ValueError);
  module.attr("version") = NTTC_VERSION;

  py::class_<Spec>(module, "Spec")
      .def(py::init([](const std::string &bytes, const std::string &fileName,
                       const std::vector<std::string> &overrides) {
        return valueOrThrow(readSpec(bytes, fileName, overrides));
      }))
      .def("describe", [](const Spec &spec) { return serialise(describe(spec)); })
      .def(
          "compile",
          [](const Spec &spec) { return serialise(describe(valueOrThrow(compile(spec)))); },
          py::call_guard<py::gil_scoped_release>());

  module.def("devices", [] {
    json::Array devices;
    for (const Device &device : allDevices())
      devices.push_back(describe(device));
    return serialise(std::move(devices));
  });
  module.def("strategies", [] {
    std::vector<std::pair<std::string, unsigned>> strategies;
    for (const StrategyName &strategy : strategyNames())
      strategies.emplace_back(strategy.name, strategy.maxBits);
    return strategies;
  });
}
