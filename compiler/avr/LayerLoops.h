// `avr.layers` as three loops, over layers, blocks and pairs, whose counts are kept in registers.
#pragma once

#include "compiler/avr/Passes.h"

namespace nttc::avr {

using CarriedBytes = llvm::SmallVectorImpl<mlir::Value>;

/// The bytes of the cursors. The loops carry them, and so replace them as they open and close.
struct LayerCursors {
  /// At the start of the buffer, before and after.
  CarriedBytes *low = nullptr;
  CarriedBytes *high = nullptr;
  /// One for each table.
  llvm::SmallVector<CarriedBytes *> rows;
  /// From one element to the next.
  int64_t stride = 0;
};

/// What the loops need done to the cursors, at the builder's place.
struct LayerSteps {
  /// Points each table's cursor at the first row that is read.
  llvm::function_ref<void()> startRows;
  /// Rewrites the accesses of a block, and leaves the builder at its end.
  llvm::function_ref<void(mlir::Block &)> rewrite;
  /// Takes `low` from the end of the buffer to its start.
  llvm::function_ref<void()> rewind;
};

/// Moves the body of `layers` into the loops. Its reads of a row happen once for each block.
void buildLayerLoops(mlir::OpBuilder &builder, LayersOp layers, const LayerCursors &cursors,
                     const LayerSteps &steps);

} // namespace nttc::avr
