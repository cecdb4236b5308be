#include "compiler/c/Passes.h"
#include "compiler/c/Term.h"

#include "mlir/Target/Cpp/CppEmitter.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace nttc::c {
namespace {

constexpr size_t kLineLength = 100;
/// A return address and saved registers.
constexpr unsigned kCallBytes = 64;
/// Without optimisation each local has a place. With it few have, but those may be whole vectors.
constexpr unsigned kLocalBytes = 8;
/// The margin and the frames of a wipe, and the padding that aligns vectors.
constexpr unsigned kSpareBytes = 1024;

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

unsigned bytesOfLocal(Type type) {
  auto array = dyn_cast<emitc::ArrayType>(type);
  return array ? bitsOfType(type) / 8 * array.getNumElements() : kLocalBytes;
}

unsigned framesOf(Operation *function) {
  unsigned own = kCallBytes;
  unsigned deepest = 0;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto call = dyn_cast<emitc::CallOp>(op))
      deepest = std::max(deepest, framesOf(SymbolTable::lookupSymbolIn(function->getParentOp(),
                                                                       call.getCalleeAttr())));
    if (op->getNumResults() == 1 &&
        !isa<emitc::LiteralOp, emitc::SubscriptOp, emitc::GetGlobalOp>(op))
      own += bytesOfLocal(op->getResult(0).getType());
    return isa<emitc::ExpressionOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return own + deepest;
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
    if (line == "}" || line.ends_with("};"))
      text += "\n";
  }
  return (StringRef(text).rtrim() + "\n").str();
}

unsigned stackOf(Operation *function) { return framesOf(function) + kSpareBytes; }

} // namespace nttc::c
