// The stack that a C compiler may give a function. No wipe rests on this.
#include "compiler/c/Passes.h"
#include "compiler/c/Term.h"

using namespace mlir;

namespace nttc::c {
namespace {

/// A return address and saved registers.
constexpr uint64_t kCallBytes = 64;
/// Without optimisation, each local has a place of at most this size.
constexpr uint64_t kLocalBytes = 8;
/// With it, so many turns of a loop may run side by side, and spill all their locals.
constexpr uint64_t kTurnsAtOnce = 32;
/// The margin and the frames of a wipe, and the padding that aligns vectors.
constexpr uint64_t kSpareBytes = 1024;

/// Calls `visit` with the type of each local within `op`.
void walkLocals(Operation *op, function_ref<void(Type)> visit) {
  op->walk<WalkOrder::PreOrder>([&](Operation *each) {
    if (each->getNumResults() == 1 &&
        !isa<emitc::LiteralOp, emitc::SubscriptOp, emitc::GetGlobalOp>(each))
      visit(each->getResult(0).getType());
    return isa<emitc::ExpressionOp>(each) ? WalkResult::skip() : WalkResult::advance();
  });
}

/// Of one turn. Pointers and indices do not become vectors.
uint64_t dataBytesOf(emitc::ForOp loop) {
  uint64_t bytes = 0;
  walkLocals(loop, [&](Type type) {
    bytes += isa<emitc::PointerType, emitc::ArrayType>(type) ? 0 : bitsOfType(type) / 8;
  });
  return bytes;
}

uint64_t framesOf(emitc::FuncOp function) {
  uint64_t own = kCallBytes;
  walkLocals(function, [&](Type type) {
    auto array = dyn_cast<emitc::ArrayType>(type);
    own += array ? bitsOfType(type) / 8 * array.getNumElements() : kLocalBytes;
  });
  uint64_t widestLoop = 0;
  for (auto loop : function.getOps<emitc::ForOp>())
    widestLoop = std::max(widestLoop, kTurnsAtOnce * dataBytesOf(loop));
  uint64_t deepestCall = 0;
  function.walk([&](emitc::CallOp call) {
    auto callee = SymbolTable::lookupNearestSymbolFrom<emitc::FuncOp>(call, call.getCalleeAttr());
    deepestCall = std::max(deepestCall, framesOf(callee));
  });
  return own + widestLoop + deepestCall;
}

} // namespace

unsigned stackOf(Operation *function) {
  return framesOf(cast<emitc::FuncOp>(function)) + kSpareBytes;
}

} // namespace nttc::c
