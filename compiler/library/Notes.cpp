#include "compiler/library/Notes.h"

#include "compiler/library/Exports.h"
#include "compiler/library/Names.h"

#include "llvm/Support/FormatVariadic.h"

namespace nttc {
namespace {

using llvm::formatv;

uint64_t cyclesOf(const Kernels &kernels, llvm::StringRef name) {
  const KernelReport *report = findReport(kernels, name);
  return report == nullptr ? 0 : report->cycles;
}

uint64_t productCycles(const Kernels &kernels) {
  return (2 * cyclesOf(kernels, "ntt")) + cyclesOf(kernels, "mul_ntt") + cyclesOf(kernels, "intt");
}

} // namespace

std::vector<std::string> noteMemory(const Spec &spec, const Library &library) {
  const unsigned ram = spec.device.ramBytes;
  std::vector<std::string> notes;
  for (const Export &each : library.exports) {
    if (each.ramBytes() <= ram)
      continue;
    const std::string symbol = symbolName(spec, each.name);
    std::string note = formatv(
        "warning: {0} needs about {1} bytes of RAM with its buffers, and {2} has {3}: {4} cannot "
        "run, by {5} bytes ({6} of stack, {7} of buffers)",
        each.activity.empty() ? symbol : each.activity, each.ramBytes(), spec.device.name, ram,
        each.activity.empty() ? "it" : symbol, each.ramBytes() - ram, each.totalStackBytes,
        each.bufferBytes);
    if (each.totalStackBytes + each.sharedBufferBytes <= ram)
      note += ", unless its arguments are one object";
    notes.push_back(each.remedy.empty() ? note : note + "; " + each.remedy);
  }
  return notes;
}

std::vector<std::string> noteIdleKeys(const Spec &spec) {
  std::vector<std::string> notes;
  if (spec.selfTest && !spec.offers("self_test"))
    notes.emplace_back("there is no self-test, since exports does not list self_test");
  return notes;
}

const KernelReport *kernelThatDelaysHook(const Library &library) {
  // The hook is due every 200,000 cycles, and a scheme does a little around a kernel.
  uint64_t longest = 180000;
  const KernelReport *found = nullptr;
  for (const Export &each : library.exports)
    for (const KernelReport &report : library.kernels.reports)
      if (each.ofScheme && report.cycles > longest &&
          llvm::is_contained(each.kernels, report.name)) {
        longest = report.cycles;
        found = &report;
      }
  return found;
}

std::vector<std::string> noteDelayedHook(const Spec &spec, const Library &library) {
  const KernelReport *kernel = kernelThatDelaysHook(library);
  if (kernel == nullptr)
    return {};
  return {formatv("nttcHook may wait for more than 200,000 cycles: it is called between kernels, "
                  "and {0} alone takes {1}",
                  symbolName(spec, kernel->name), kernel->cycles)};
}

std::optional<std::string> noteLazyOutput(const Kernels &lazy, const Kernels &canonical) {
  if (productCycles(lazy) < productCycles(canonical))
    return std::nullopt;
  return formatv("output = \"lazy\" does not pay here: a whole product (two ntt, mul_ntt and intt) "
                 "takes {0} cycles, and {1} with output = \"canonical\"",
                 productCycles(lazy), productCycles(canonical));
}

} // namespace nttc
