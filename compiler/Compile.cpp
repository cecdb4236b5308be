#include "compiler/Compile.h"

#include "compiler/library/Sources.h"
#include "compiler/spec/Words.h"

#include "llvm/ADT/STLExtras.h"

namespace nttc {
namespace {

bool mentions(llvm::StringRef text, llvm::StringRef words) {
  for (size_t at = text.find(words); at != llvm::StringRef::npos; at = text.find(words, at + 1))
    if ((at == 0 || !isIdentifierCharacter(text[at - 1])) &&
        text.substr(at + words.size()).take_while(isIdentifierCharacter).empty())
      return true;
  return false;
}

/// Refuses a function of the spec for whose symbol `isTaken` holds.
llvm::Error checkSymbols(const Spec &spec, llvm::function_ref<bool(const std::string &)> isTaken) {
  for (const Function &function : spec.functions)
    if (isTaken(spec.name + "_" + function.name))
      return nameIsTaken(function.name, spec.placeOf("functions." + function.name));
  return llvm::Error::success();
}

llvm::Error addScheme(const Spec &spec, const SchemeSpec &scheme, Library &library) {
  llvm::Expected<SchemePlan> plan =
      scheme.kind == SchemeSpec::Kind::RingLwe ? planRingLwe(spec) : planMlKem(spec);
  if (!plan)
    return plan.takeError();
  for (std::string &note : plan->notes)
    note = instantiate(spec, note);
  library.files = writeSchemeFiles(spec, *plan);

  std::string text = instantiate(spec, plan->declarations);
  for (const Function &kernel : plan->kernels.schemeFunctions)
    text += " " + spec.name + "_" + kernel.name;
  for (const std::string &contents : llvm::make_second_range(library.files))
    text += " " + contents;
  library.scheme = std::move(*plan);
  return checkSymbols(spec, [&](const std::string &symbol) { return mentions(text, symbol); });
}

} // namespace

llvm::Expected<Library> compile(const Spec &spec) {
  Library library;
  if (spec.scheme)
    if (llvm::Error error = addScheme(spec, *spec.scheme, library))
      return error;
  llvm::Expected<Kernels> kernels =
      compileKernels(spec, library.scheme ? library.scheme->kernels : KernelRequest{});
  if (!kernels)
    return kernels.takeError();
  library.kernels = std::move(*kernels);

  std::string header = writeHeader(spec, library);
  // A name in capitals can give a function the name of a macro.
  if (llvm::Error error = checkSymbols(
          spec, [&](const std::string &symbol) { return mentions(header, "#define " + symbol); }))
    return error;

  std::string stem = "src/" + spec.name;
  library.files[stem + ".h"] = header;
  library.files[stem + ".S"] = writeAssembly(spec, library.kernels);
  if (spec.selfTest)
    library.files[stem + "_self_test.c"] = writeSelfTest(spec);
  library.files.merge(writeBuildFiles(spec, library.files));
  return library;
}

} // namespace nttc
