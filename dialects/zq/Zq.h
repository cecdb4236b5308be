// The zq dialect. Zq.td describes it.
#pragma once

#include "dialects/LayerWalk.h"
#include "dialects/zq/Interval.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/zq/ZqDialect.h.inc"
#include "dialects/zq/ZqEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/zq/ZqAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/zq/ZqTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/zq/ZqOps.h.inc"

namespace nttc::zq {

/// On a function that has modular ops: an ArithmeticAttr.
constexpr llvm::StringLiteral kArithmeticAttr = "zq.arithmetic";
/// On a buffer argument, what it holds on entry. On an op, the bounds that were proven.
constexpr llvm::StringLiteral kRangeAttr = "zq.range";
/// On a function: the proven bounds of what it leaves in its first argument.
constexpr llvm::StringLiteral kResultAttr = "zq.result";
/// On an index argument: how many values it takes.
constexpr llvm::StringLiteral kCountAttr = "zq.count";
/// Ops with one role are unrolled copies of each other, and get the same reductions.
constexpr llvm::StringLiteral kRoleAttr = "zq.role";

/// Null for a function without modular ops.
inline ArithmeticAttr arithmeticOf(mlir::Operation *function) {
  return function->getAttrOfType<ArithmeticAttr>(kArithmeticAttr);
}

/// Refuses an attribute that its dialect does not know by that name and type.
mlir::LogicalResult verifyKnown(mlir::Operation *op, mlir::NamedAttribute attribute, bool isKnown);

mlir::Value makeConstant(mlir::OpBuilder &builder, mlir::Location location, Int value);

/// How many values an index takes. It belongs to an `scf.for` from 0 in steps of 1 or to a
/// `zq.layers`, or is an argument with `zq.count`; for any other, zero.
int64_t countOf(mlir::Value index);

} // namespace nttc::zq
