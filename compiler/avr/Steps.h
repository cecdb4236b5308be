// The backend's steps, in the order in which `lowerFunction` runs them.
#pragma once

#include "compiler/avr/Backend.h"
#include "dialects/avr/Avr.h"

namespace nttc::avr {

struct Target {
  const Device *device = nullptr;
  /// Tables are read with `elpm`.
  bool far = false;

  [[nodiscard]] unsigned cycles(const Cost &cost) const {
    return cost.cycles[static_cast<unsigned>(device->family)];
  }
};

/// From the attributes of the module around `op`; an ATmega1284P where it names no part.
Target targetOf(mlir::Operation *op);

/// Erases the instructions whose results nothing uses.
void removeDeadCode(mlir::Block &block);

/// The bytes that are live, with r0 and r1 for a product, but without constants.
std::vector<unsigned> pressureBeforeEachOp(mlir::Block &block);
unsigned peakPressure(mlir::Block &block);

/// Where only the carry of an instruction is used, compares instead, which spares a copy.
void formComparisons(mlir::func::FuncOp function);

/// Reorders each block for fewer live bytes and fewer copies.
void schedule(mlir::func::FuncOp function);

/// Turns indexed accesses into pointer instructions, and loops into `avr.repeat`.
mlir::LogicalResult assignPointers(mlir::func::FuncOp function);

mlir::LogicalResult allocateRegisters(mlir::func::FuncOp function, Effort effort);

/// Saves the callee-saved registers that are written, and makes room for the frame.
void insertFrame(mlir::func::FuncOp function);

/// Gives each loop the shortest branch that reaches.
void relaxBranches(mlir::func::FuncOp function);

/// Confirms that each operand's register holds its value, and that the convention is kept.
mlir::LogicalResult checkAllocation(mlir::func::FuncOp function);

} // namespace nttc::avr
