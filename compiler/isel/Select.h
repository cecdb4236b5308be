// Instruction selection.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace nttc::isel {

/// Rewrites a function of exact zq ops into the avr dialect, and adds its tables to the module.
/// Each value gets the bytes that its proven range needs, so this fails wherever the proof does.
mlir::LogicalResult selectInstructions(mlir::func::FuncOp function);

} // namespace nttc::isel
