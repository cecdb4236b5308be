// What nttc says about input that it cannot compile.
#pragma once

#include "llvm/Support/Error.h"

#include <string>

namespace nttc {

/// A position in a spec. Lines and columns count from 1; line 0 means the whole file.
struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

/// An error that reads "file:line:column: error: cause", with the remedy on the next line.
inline llvm::Error inputError(const Place &place, const llvm::Twine &cause,
                              const llvm::Twine &remedy) {
  std::string where = place.file;
  if (place.line != 0)
    where += ":" + std::to_string(place.line) + ":" + std::to_string(place.column);
  return llvm::createStringError(where + ": error: " + cause + "\n  " + remedy);
}

} // namespace nttc
