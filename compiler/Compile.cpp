#include "compiler/Compile.h"

#include "compiler/library/Exports.h"
#include "compiler/library/Names.h"
#include "compiler/library/Notes.h"
#include "compiler/library/Sources.h"
#include "compiler/scheme/Scheme.h"

#include "llvm/ADT/STLExtras.h"

namespace nttc {
namespace {

llvm::Error planScheme(const Spec &spec, Library &library) {
  if (!spec.scheme)
    return llvm::Error::success();
  llvm::Expected<SchemePlan> plan = spec.scheme->plan(spec);
  if (!plan)
    return plan.takeError();
  for (const std::string &note : plan->notes)
    library.notes.push_back(instantiate(spec, note));
  library.scheme = std::move(*plan);
  return llvm::Error::success();
}

/// Lazy output saves a reduction in NAME_ntt, and the users of its values may lose more than that.
/// So the kernels of a product are compiled both ways, unless others share their budget.
void compareWithCanonical(const Spec &spec, Library &library) {
  const std::set<std::string> product{"ntt", "mul_ntt", "intt"};
  if (!spec.storesLazily() || spec.scheme || spec.flashBudget || spec.stackBudget ||
      !llvm::all_of(product, [&](const std::string &name) { return spec.offers(name); }))
    return;
  Spec canonical = spec;
  canonical.lazyOutput = false;
  llvm::Expected<Kernels> kernels = compileKernels(canonical, {.wanted = product});
  // If canonical kernels cannot be had, lazy output has paid.
  if (!kernels)
    llvm::consumeError(kernels.takeError());
  else if (std::optional<std::string> note = noteLazyOutput(library.kernels, *kernels))
    library.notes.push_back(*note);
}

void writeFiles(const Spec &spec, Library &library) {
  Files &files = library.files;
  const std::string stem = "src/" + spec.name;
  if (library.scheme &&
      llvm::any_of(library.exports, [](const Export &each) { return each.ofScheme; }))
    files = writeSchemeFiles(spec, *library.scheme);
  files[stem + ".h"] = writeHeader(spec, library);
  files[stem + ".S"] = writeAssembly(spec, library);
  if (hasRuntime(spec))
    files[stem + "_kernels.h"] = writeKernelsHeader(spec, library);
  if (spec.selfTest && spec.offers("self_test"))
    files[stem + "_self_test.c"] = writeSelfTest(spec);
  if (sketchHeader(spec) != spec.name + ".h")
    files["src/" + sketchHeader(spec)] = runtimeFile(spec, "library/header_sketch.h.in");
  files.merge(writeBuildFiles(spec, library));
}

} // namespace

llvm::Expected<Library> compile(const Spec &spec) {
  Library library;
  for (auto *step : {planScheme, chooseExports})
    if (llvm::Error error = step(spec, library))
      return error;
  if (llvm::Error error = checkSymbols(spec, library))
    return error;

  llvm::Expected<Kernels> kernels = compileKernels(spec, requestKernels(spec, library));
  if (!kernels)
    return kernels.takeError();
  library.kernels = std::move(*kernels);
  countBuffers(spec, library);
  for (Export &each : library.exports) {
    each.totalStackBytes = std::max(each.stackBytes + deepestStack(library.kernels, each.kernels),
                                    each.stackBytesBesideKernels);
    each.stackMacro = stackMacro(spec, each.name);
  }

  for (const auto &notes :
       {noteMemory(spec, library), noteClashes(spec, library), noteIdleKeys(spec)})
    llvm::append_range(library.notes, notes);
  compareWithCanonical(spec, library);
  writeFiles(spec, library);
  return library;
}

} // namespace nttc
