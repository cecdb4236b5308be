#include "compiler/c/Passes.h"

#include "mlir/Dialect/EmitC/IR/EmitC.h"
#include "mlir/Target/Cpp/CppEmitter.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace nttc::c {
namespace {

constexpr size_t kLineLength = 100;

/// Without the pragma, GCC at -O2 vectorises no loop whose pointers might overlap.
std::string preamble() {
  return ("#if defined(__GNUC__) && __GNUC__ >= 5 && !defined(__clang__)\n#define " +
          kIndependentMacro + " _Pragma(\"GCC ivdep\")\n#else\n#define " + kIndependentMacro +
          "\n#endif\n\n")
      .str();
}

/// EmitC prints a table on one line, and C99 promises only 4095 characters.
void appendFolded(StringRef line, std::string &text) {
  const std::string indent(line.size() - line.ltrim().size() + 4, ' ');
  for (size_t room = kLineLength; line.size() > room; room = kLineLength - indent.size()) {
    const size_t space = line.rfind(' ', room);
    if (space == StringRef::npos || line.take_front(space).trim().empty())
      break;
    text += (line.take_front(space) + "\n" + indent).str();
    line = line.drop_front(space + 1);
  }
  text += (line + "\n").str();
}

} // namespace

FailureOr<std::string> print(ModuleOp module) {
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  if (failed(emitc::translateToCpp(module, stream)))
    return failure();
  std::string text = preamble();
  for (StringRef line : llvm::split(printed, '\n')) {
    if (!line.trim().empty() && line != "  return;")
      appendFolded(line, text);
    if (line == "}" || (line.ends_with("};") && !line.starts_with(" ")))
      text += "\n";
  }
  return (StringRef(text).rtrim() + "\n").str();
}

} // namespace nttc::c
