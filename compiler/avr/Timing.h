// The size and cycles of lowered code, as the branch relaxer and the emitter need them too.
#pragma once

#include "compiler/avr/Passes.h"

namespace nttc::avr {

unsigned codeWords(mlir::Block &block);

/// The cycles of one turn that is not the last, with inner loops and callees.
uint64_t cyclesPerTurn(RepeatOp loop);

/// Without room for alignment to a page.
unsigned paddedSize(TableOp table);

} // namespace nttc::avr
