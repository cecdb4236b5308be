#include "compiler/scheme/Scheme.h"

#include "compiler/language/Parser.h"
#include "compiler/pipeline/CompilerFault.h"

namespace nttc {

llvm::Expected<std::vector<Function>> parseKernels(const Spec &spec, const Scope &scope,
                                                   llvm::ArrayRef<KernelDefinition> definitions) {
  std::vector<Function> kernels;
  for (const auto &[name, text] : definitions) {
    // The text is in no file, so everything in it stands at the spec as a whole.
    llvm::Expected<Function> kernel = parseFunction(scope, name, text, {spec.placeOf("").file});
    if (!kernel)
      return llvm::make_error<CompilerFault>("the scheme's kernel " + name.str() +
                                             " is refused: " + llvm::toString(kernel.takeError()));
    kernels.push_back(std::move(*kernel));
  }
  return kernels;
}

} // namespace nttc
