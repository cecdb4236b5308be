// Instruction selection.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace nttc::isel {

/// Rewrites a function of exact zq ops into the avr dialect, and adds its tables to the module.
/// Each value gets the bytes that its proven range needs, so this fails wherever the proof does.
/// Hints are for `prove-selection`, which must then be the next to run.
mlir::LogicalResult selectInstructions(mlir::func::FuncOp function, bool givesHints = false);

} // namespace nttc::isel
