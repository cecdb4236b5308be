// What every scheme implements. docs/adding-a-scheme.md walks through it.
#pragma once

#include "compiler/library/SchemePlan.h"
#include "compiler/spec/SchemeKeys.h"

namespace nttc {

/// A scheme with the values of its keys.
class Scheme {
public:
  Scheme() = default;
  Scheme(const Scheme &) = delete;
  Scheme(Scheme &&) = delete;
  Scheme &operator=(const Scheme &) = delete;
  Scheme &operator=(Scheme &&) = delete;
  virtual ~Scheme() = default;

  /// The keys of [scheme], with `kind` and with every default filled in.
  [[nodiscard]] virtual llvm::json::Object describe() const = 0;

  /// Refuses a spec on which the scheme cannot work.
  [[nodiscard]] virtual llvm::Expected<SchemePlan> plan(const Spec &spec) const = 0;
};

/// The registry.
llvm::ArrayRef<SchemeFamily> allSchemes();

struct KernelDefinition {
  llvm::StringRef name;
  /// In the language of [functions].
  llvm::StringRef text;
};

llvm::Expected<std::vector<Function>> parseKernels(const Spec &spec, const Scope &scope,
                                                   llvm::ArrayRef<KernelDefinition> definitions);

} // namespace nttc
