#include "compiler/library/Runtime.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"

namespace nttc {
namespace {

std::string keepExported(const Spec &spec, llvm::StringRef text) {
  std::string kept;
  bool keeps = true;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.consume_front("@IF_EXPORTED "))
      keeps = llvm::any_of(llvm::split(line.rtrim('@'), ' '),
                           [&](llvm::StringRef name) { return spec.offers(name); });
    else if (line == "@IF_TRANSFORM@")
      keeps = !spec.lift;
    else if (line == "@END@")
      keeps = true;
    else if (keeps)
      kept += line.str() + '\n';
  }
  kept.pop_back();
  return kept;
}

} // namespace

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
  return instantiate(spec, keepExported(spec, found->second), further);
}

} // namespace nttc
