// The avr dialect. Its ops are described in the TableGen files beside this one.
#pragma once

#include "dialects/LayerWalk.h"
#include "dialects/avr/Machine.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace nttc::avr {

/// On an allocated op: the registers of its byte operands, then of its byte results.
constexpr llvm::StringLiteral kRegistersAttr = "regs";

/// Empty before allocation.
llvm::ArrayRef<int8_t> registersOf(mlir::Operation *op);

/// The carry that `op` reads, or null.
mlir::Value carryInOf(mlir::Operation *op);

/// Whether the carry may differ after `op`.
bool changesCarry(mlir::Operation *op);

mlir::LogicalResult verifyInstruction(mlir::Operation *op);
mlir::LogicalResult verifyAccess(mlir::Operation *op);

template <typename Op>
class ClobbersCarry : public mlir::OpTrait::TraitBase<Op, ClobbersCarry> {};

} // namespace nttc::avr

#include "dialects/avr/AvrDialect.h.inc"
#include "dialects/avr/AvrEnums.h.inc"
#include "dialects/avr/AvrInterfaces.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/avr/AvrTypes.h.inc"

#define GET_OP_CLASSES
#include "dialects/avr/AvrOps.h.inc"
