// A scheme's own data in flash, such as an expanded key.
#pragma once

#include "compiler/library/SchemePlan.h"
#include "compiler/spec/Spec.h"

namespace nttc {

/// The most that a table's reader adds to its flash.
constexpr unsigned kFlashReaderBytes = 60;

/// Adds src/NAME_`name`.S with `bytes`, an even number below 64 KB, which may be linked anywhere.
/// `void NAME_name_read(uint8_t *buffer, uint16_t offset, uint8_t lanes)` copies 1 to 255 lanes of
/// eight bytes from it. The scheme's C declares that.
void addFlashTable(const Spec &spec, SchemePlan &plan, const std::string &name,
                   llvm::ArrayRef<uint8_t> bytes);

} // namespace nttc
