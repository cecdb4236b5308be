// The registers that a function's prologue saves.
#pragma once

#include "compiler/avr/Target.h"

namespace nttc::avr {

RegisterSet savedRegisters(mlir::func::FuncOp function);

/// The callee-saved registers that a private function may change, since its caller saves them.
RegisterSet savedByCaller(mlir::Operation *function);

/// Saves a register once in a function, and not in each of the private functions that it calls.
/// No stack gets deeper, and no code longer.
void shareSaves(mlir::ModuleOp module);

/// Has `insertFrame` also save these registers and take these bytes, which the body does not need.
void imitateFrame(mlir::func::FuncOp function, RegisterSet saved, unsigned bytes);

} // namespace nttc::avr
