// What a scheme adds to a library.
#pragma once

#include "compiler/pipeline/Kernels.h"

#include "llvm/Support/JSON.h"

namespace nttc {

/// In all of this text, and in the files under runtime/, `NTTC_NAME` stands for the library's name
/// in upper case and `nttc_name` for the name as written.
struct SchemePlan {
  KernelRequest kernels;
  /// Paths below runtime/, such as "keccak/keccak.S", which is written as src/NAME_keccak.S.
  std::vector<std::string> runtimeFiles;
  /// Further files by path below the output folder: parameters, tables, examples.
  std::map<std::string, std::string> generatedFiles;
  /// Sizes, prototypes and warnings for NAME.h.
  std::string declarations;
  /// Lines that `nttc build` prints, such as the failure rate.
  std::vector<std::string> notes;
  /// Sizes and computed figures, for `nttc check` and Python.
  llvm::json::Object facts;
};

llvm::Expected<SchemePlan> planRingLwe(const Spec &spec);
llvm::Expected<SchemePlan> planMlKem(const Spec &spec);

} // namespace nttc
