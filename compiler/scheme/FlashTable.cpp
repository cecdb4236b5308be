#include "compiler/scheme/FlashTable.h"

#include "compiler/library/Runtime.h"

#include "llvm/ADT/StringExtras.h"

namespace nttc {

void addFlashTable(const Spec &spec, SchemePlan &plan, const std::string &name,
                   llvm::ArrayRef<uint8_t> bytes) {
  constexpr size_t kBytesInLine = 24;
  std::string lines;
  for (size_t start = 0; start < bytes.size(); start += kBytesInLine) {
    auto numbers = llvm::map_range(bytes.drop_front(start).take_front(kBytesInLine),
                                   [](uint8_t byte) { return std::to_string(byte); });
    lines += "  .byte " + llvm::join(numbers, ",") + "\n";
  }
  plan.generatedFiles["src/nttc_name_" + name + ".S"] =
      runtimeFile(spec, "common/flash_table.S.in", {{"@TABLE@", name}, {"@BYTES@", lines}});
  plan.symbols.insert(plan.symbols.end(), {name + "_read", name + "_table"});
}

} // namespace nttc
