#include "compiler/library/Sources.h"
#include "compiler/spec/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace nttc {
namespace {

using llvm::formatv;

/// The spec with every default filled in, as TOML. A scheme's declarations state its own keys.
std::string listParameters(const Spec &spec) {
  std::string text;
  auto number = [&](llvm::StringRef key, int64_t value) {
    text += formatv("     {0} = {1}\n", key, value);
  };
  auto word = [&](llvm::StringRef key, llvm::StringRef value) {
    text += formatv("     {0} = \"{1}\"\n", key, value);
  };
  word("name", spec.name);
  number("n", spec.n);
  number("q", spec.q);
  word("wrap", spec.cyclic ? "cyclic" : "negacyclic");
  number("layers", spec.layers);
  number("root", spec.root);
  word("order", spec.naturalOrder ? "natural" : "bit-reversed");
  word("output", spec.lazyOutput ? "lazy" : "canonical");
  word("reduction", spec.reduction);
  word("layout", layoutName(spec.layout));
  word("mcu", spec.device.name);
  word("optimize", spec.optimizeSize ? "size" : "speed");
  word("tables", spec.farTables ? "far" : "near");
  if (spec.flashBudget)
    number("budget.flash", *spec.flashBudget);
  if (spec.stackBudget)
    number("budget.stack", *spec.stackBudget);
  return text;
}

std::string tabulateKernels(const Kernels &kernels) {
  size_t width = llvm::StringRef("function").size();
  for (const KernelReport &report : kernels.reports)
    width = std::max(width, report.name.size());
  auto row = [&](std::string name, auto cycles, auto flash, auto stack, llvm::StringRef strategy,
                 const std::string &range) {
    name.resize(width, ' ');
    return formatv("     {0} {1,10} {2,7} {3,6}  {4,-10}  {5}\n", name, cycles, flash, stack,
                   strategy, range)
        .str();
  };
  std::string table = row("function", "cycles", "flash", "stack", "reduction", "proven range");
  for (const KernelReport &report : kernels.reports)
    table += row(report.name, report.cycles, report.flashBytes, report.stackBytes, report.strategy,
                 formatv("[0, {0}]", report.resultMax));
  return table;
}

std::string defineTransform(const Spec &spec) {
  unsigned block = spec.n >> spec.layers;
  std::string exponent = spec.naturalOrder ? "i" : "p(i)";
  if (!spec.cyclic)
    exponent = "(2 " + exponent + " + 1)";
  std::string text =
      block == 1
          ? formatv("Value i of the result is the input at x = {0}^{1}", spec.root, exponent).str()
          : formatv("Values {0} i to {0} i + {1} of the result hold, lowest degree first, the "
                    "input modulo\n   x^{0} - {2}^{3}",
                    block, block - 1, spec.root, exponent)
                .str();
  if (!spec.naturalOrder)
    text += formatv(",\n   where p(i) is i with its {0} bits reversed", spec.layers);
  if (spec.storesLazily())
    text +=
        formatv(".\n   In memory the values are left unreduced, up to {0}_NTT_MAX. Every function "
                "that takes a\n   transform accepts them, and {1}_get reduces them",
                llvm::StringRef(spec.name).upper(), spec.name);
  return text + ".";
}

/// A name for a parameter that is neither a keyword nor likely to be a macro.
std::string parameterName(const Function &function, const Argument &argument) {
  std::string name = argument.name;
  auto isTaken = [&] {
    return llvm::any_of(function.arguments,
                        [&](const Argument &other) { return other.name == name; });
  };
  if (name == "r" || isKeyword(name) || !llvm::isLower(name.front()) || name.ends_with("_t"))
    while (isTaken())
      name += '_';
  return name;
}

std::string declareFunctions(const Spec &spec) {
  std::string text;
  for (const Function &function : spec.functions) {
    text +=
        formatv("\n/* {0} */\nvoid {1}_{2}({1}_poly *r", function.text, spec.name, function.name);
    for (const Argument &argument : function.arguments)
      text +=
          formatv(", const {0} *{1}",
                  argument.storage.kind == Storage::Kind::Small ? "int8_t" : spec.name + "_poly",
                  parameterName(function, argument));
    text += ");\n";
  }
  return text;
}

std::string declareScheme(const Spec &spec, const Kernels &kernels, const SchemePlan &plan) {
  unsigned deepest = 0;
  for (const KernelReport &report : kernels.reports)
    if (llvm::none_of(spec.functions, [&](const Function &own) { return own.name == report.name; }))
      deepest = std::max(deepest, report.stackBytes);
  return instantiate(spec, "\n/* The most stack that a kernel of the scheme takes. */\n"
                           "#define NTTC_NAME_KERNEL_STACK_BYTES " +
                               std::to_string(deepest) + "\n\n" + plan.declarations);
}

uint64_t transformMax(const Kernels &kernels) {
  return llvm::find_if(kernels.reports,
                       [](const KernelReport &report) { return report.name == "ntt"; })
      ->resultMax;
}

} // namespace

std::string writeHeader(const Spec &spec, const Library &library) {
  std::string declarations = declareFunctions(spec);
  if (spec.selfTest)
    declarations += "\n" + runtimeFile(spec, "library/self_test.h.in");
  if (library.scheme)
    declarations += declareScheme(spec, library.kernels, *library.scheme);
  return runtimeFile(
      spec, "library/header.h.in",
      {{"@VERSION@", NTTC_VERSION},
       {"@PARAMETERS@", listParameters(spec)},
       {"@KERNELS@", tabulateKernels(library.kernels)},
       {"@MCU@", spec.device.name.str()},
       {"@N@", std::to_string(spec.n)},
       {"@Q@", std::to_string(spec.q)},
       {"@SIGN@", spec.cyclic ? "-" : "+"},
       {"@LAYERS@", std::to_string(spec.layers)},
       {"@ROOT@", std::to_string(spec.root)},
       {"@BITS@", std::to_string(spec.coeffBits())},
       {"@NTT_MAX@", std::to_string(transformMax(library.kernels))},
       {"@COEFF@", spec.coeffBytes() == 2 ? "uint16_t" : "uint32_t"},
       {"@LAYOUT@",
        runtimeFile(spec, "library/layout_" + layoutName(spec.layout).str() + ".h.in",
                    {{"@BYTES@", std::to_string(spec.polyBytes())},
                     {"@MASK@", formatv("{0:x}u", (uint64_t{1} << spec.coeffBits()) - 1)},
                     {"@RETURN@", spec.storesLazily()
                                      ? spec.name + "_reduce_coeff(&value);\n  return value;"
                                      : "return value;"}})},
       {"@REDUCE@", spec.storesLazily() ? runtimeFile(spec, "library/reduce_coeff.h.in") : ""},
       {"@TRANSFORM@", defineTransform(spec)},
       {"@DECLARATIONS@", declarations}});
}

} // namespace nttc
