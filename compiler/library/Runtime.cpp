#include "compiler/library/Runtime.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ErrorHandling.h"

namespace nttc {

std::string instantiate(const Spec &spec, llvm::StringRef text, Replacements further) {
  further["nttc_name"] = spec.name;
  further["NTTC_NAME"] = llvm::StringRef(spec.name).upper();
  std::string result;
  while (!text.empty()) {
    auto match =
        llvm::find_if(further, [&](const auto &entry) { return text.starts_with(entry.first); });
    if (match == further.end()) {
      result += text.front();
      text = text.drop_front();
    } else {
      result += match->second;
      text = text.drop_front(match->first.size());
    }
  }
  return result;
}

std::string runtimeFile(const Spec &spec, llvm::StringRef path, const Replacements &further) {
  auto found = embeddedRuntime().find(path);
  if (found == embeddedRuntime().end())
    llvm::reportFatalInternalError("nttc was built without runtime/" + path);
  return instantiate(spec, found->second, further);
}

} // namespace nttc
