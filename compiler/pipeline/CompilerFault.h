// The error that is nttc's own, and not its user's.
#pragma once

#include "llvm/Support/Error.h"

namespace nttc {

class CompilerFault : public llvm::ErrorInfo<CompilerFault> {
public:
  inline static char ID = 0; // NOLINT(readability-identifier-naming): the name that LLVM looks up.

  explicit CompilerFault(std::string cause) : cause(std::move(cause)) {}

  void log(llvm::raw_ostream &out) const override {
    out << "nttc: internal error: " << cause
        << "\n  this is a fault of nttc, not of the spec; please report it, with the spec";
  }
  [[nodiscard]] std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

private:
  std::string cause;
};

} // namespace nttc
