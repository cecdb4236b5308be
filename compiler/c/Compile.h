// The target "c" as the rest of nttc sees it: a spec in, the body of NAME.c out.
#pragma once

#include "compiler/pipeline/Kernels.h"

namespace nttc::c {

/// One parameter of a kernel, as the library's header declares it.
struct Parameter {
  /// Of a pointer, without its star.
  std::string type;
  /// Whether that type holds only bytes, whatever they stand for.
  bool isBytes = false;
};

struct Signature {
  std::vector<Parameter> parameters;
  /// Whether it must leave no secret on the stack.
  bool wipes = false;
};

/// By the symbol of each kernel that is wanted.
using Signatures = std::map<std::string, Signature>;

/// The stages are "ntt", "zq", "emitc" and "c". The reports have no cycles and no flash.
llvm::Expected<Kernels> compile(const Spec &spec, const KernelRequest &request,
                                const Signatures &signatures);

} // namespace nttc::c
