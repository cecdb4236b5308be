#include "compiler/library/Sources.h"

#include "llvm/Support/Path.h"

namespace nttc {

Files writeSchemeFiles(const Spec &spec, const SchemePlan &plan) {
  Files files;
  for (const std::string &path : plan.runtimeFiles)
    files["src/" + spec.name + "_" + llvm::sys::path::filename(path).str()] =
        runtimeFile(spec, path);
  for (const auto &[path, text] : plan.generatedFiles)
    files[instantiate(spec, path)] = instantiate(spec, text);
  return files;
}

} // namespace nttc
