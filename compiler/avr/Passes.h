// From selected instructions to assembly text, and what that text costs.
#pragma once

#include "compiler/avr/Target.h"
#include "compiler/target/Report.h"

namespace nttc::avr {

/// How hard the allocator searches: a tuner's many trials, or the code that is kept.
enum class Effort : uint8_t { Trial, Final };

/// Fails if the module around `function` names a part that does not exist.
inline mlir::LogicalResult checkPart(mlir::func::FuncOp function) {
  if (targetOf(function).device)
    return mlir::success();
  return function.emitError("no such part: ") << function->getParentOp()->getAttr(kMcuAttr);
}

/// Erases the instructions whose results nothing uses.
void removeDeadCode(mlir::Block &block);

/// The bytes that are live, with r0 and r1 for a product, but without constants.
std::vector<unsigned> pressureBeforeEachOp(mlir::Block &block);
unsigned peakPressure(mlir::Block &block);
/// Whether it has no butterflies and no calls, and its loops leave about half the registers free.
bool isLight(mlir::func::FuncOp function);

/// Puts the code of light private functions in place of their calls.
void inlineSteps(mlir::ModuleOp module);

/// Where only the carry of an instruction is used, compares instead, which spares a copy.
void formComparisons(mlir::func::FuncOp function);

/// Reorders each block for fewer live bytes and fewer copies.
void schedule(mlir::func::FuncOp function);

/// Turns indexed accesses into pointer instructions, and loops into `avr.repeat`.
mlir::LogicalResult assignPointers(mlir::func::FuncOp function);

/// Returns null, or the op at which more bytes are live than the registers can hold.
[[nodiscard]] mlir::Operation *allocateRegisters(mlir::func::FuncOp function, Effort effort);

/// Saves the callee-saved registers that are written, and makes room for the frame.
void insertFrame(mlir::func::FuncOp function);

/// Gives each loop the shortest branch that reaches.
void relaxBranches(mlir::func::FuncOp function);

/// Confirms that each operand's register holds its value, and that the convention is kept.
mlir::LogicalResult checkAllocation(mlir::func::FuncOp function);

/// Fills in the cycles, flash, stack and profile of a lowered function. Callees are lowered too.
KernelReport measure(mlir::func::FuncOp function);

/// Of one function or table, with room for its alignment.
unsigned flashOf(mlir::Operation *symbol);
/// Of every function and table.
unsigned flashBytes(mlir::ModuleOp module);

std::string emitAssembly(mlir::ModuleOp module);

} // namespace nttc::avr
