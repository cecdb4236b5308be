// The compiler with a backend that always fails, which the tuner's trials are the first to call.
// It prints what becomes of the spec on standard input.
#include "compiler/avr/Passes.h"
#include "compiler/avr/ReadPart.h"
#include "compiler/pipeline/Kernels.h"
#include "compiler/spec/ReadSpec.h"

#include "llvm/Support/MemoryBuffer.h"

/// The linker takes this in place of the library's.
mlir::LogicalResult nttc::avr::assignPointers(mlir::func::FuncOp function) {
  return function.emitError("a planted fault");
}

int main() {
  llvm::ExitOnError orExit;
  auto text = orExit(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()));
  const nttc::SchemeReader none{.read = [](nttc::KeyReader &) { return std::nullopt; }};
  const nttc::Spec spec =
      orExit(nttc::readSpec(text->getBuffer(), "spec.toml", {}, none, nttc::avr::readPart, {}));
  nttc::KernelRequest request;
  if (spec.exports)
    request.wanted.emplace(spec.exports->begin(), spec.exports->end());
  orExit(nttc::compileKernels(spec, request));
}
