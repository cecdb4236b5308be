// A function that only calls light steps of its own takes their code in place of the calls. Its
// pointers then run on from one step to the next, and the elements of an array share a loop.
#include "compiler/avr/Passes.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace nttc::avr {
namespace {

/// The live bytes outside a step's loops that leave room for its caller's pointers.
constexpr unsigned kMostStraightPressure = 18;
/// So many instructions are no longer than the call that they replace.
constexpr size_t kRepeatedInstructions = 6;

/// An address as a call passes it, and how far it lies from that of the call before.
struct Address {
  Value base;
  int64_t offset = 0;
  int64_t stride = 0;

  static Address of(Value address) {
    auto moved = address.getDefiningOp<OffsetOp>();
    return moved ? Address{moved.getBase(), moved.getOffset()} : Address{address};
  }
};

/// Calls in a row of one callee, whose addresses move evenly.
struct Calls {
  func::FuncOp callee;
  SmallVector<Address> addresses;
  unsigned count = 1;

  bool extend(const Calls &next) {
    if (next.callee != callee)
      return false;
    for (auto [first, later] : llvm::zip(addresses, next.addresses))
      if (later.base != first.base ||
          (count > 1 && later.offset != first.offset + count * first.stride))
        return false;
    for (auto [first, later] : llvm::zip(addresses, next.addresses))
      first.stride = (later.offset - first.offset) / count;
    ++count;
    return true;
  }
};

bool isShort(func::FuncOp callee) {
  const auto isCode = [](Operation &op) {
    return !isa<CommentOp, SweepOp, ConstOp, func::ReturnOp>(op);
  };
  return callee.getOps<LoopOp>().empty() &&
         std::cmp_less_equal(llvm::count_if(callee.getOps(), isCode), kRepeatedInstructions);
}

/// Nothing unless all calls can go, without more code or more stack.
std::optional<SmallVector<Calls>> callsToInline(func::FuncOp caller, const SymbolTable &symbols,
                                                const DenseMap<StringRef, unsigned> &callCounts) {
  SmallVector<Calls> all;
  for (Operation &op : caller.getOps()) {
    if (!isa<CallOp, FrameOp, OffsetOp, func::ReturnOp>(op))
      return std::nullopt;
    if (auto call = dyn_cast<CallOp>(op)) {
      Calls next{symbols.lookup<func::FuncOp>(call.getCallee()),
                 llvm::map_to_vector(call.getAddresses(), Address::of)};
      if (!next.callee || next.callee.isExternal())
        return std::nullopt;
      if (all.empty() || !all.back().extend(next))
        all.push_back(std::move(next));
    }
  }
  unsigned framed = 0;
  for (auto &[callee, addresses, count] : all) {
    framed += callee.getOps<FrameOp>().empty() ? 0 : 1;
    if (callCounts.at(callee.getName()) != count || callee.isPublic() ||
        callee.getOps<SweepOp>().empty() || !isLight(callee) ||
        peakPressure(callee.front()) > kMostStraightPressure || framed > 1)
      return std::nullopt;
  }
  return all;
}

/// Copies the callee's code for call `turn`, or for each that `index` counts.
void copyBody(OpBuilder &builder, Calls &calls, unsigned turn, Value index, IRMapping mapping) {
  for (auto [argument, address] : llvm::zip(calls.callee.getArguments(), calls.addresses))
    mapping.map(argument, address.base);
  for (Operation &op : calls.callee.front().without_terminator())
    if (!isa<FrameOp>(op) && (!isa<SweepOp>(op) || calls.count <= 1))
      builder.clone(op, mapping);
  calls.callee.walk([&](Access original) {
    auto argument = dyn_cast<BlockArgument>(original->getOperand(isa<WriteOp>(original) ? 1 : 0));
    if (isa<ReadFlashOp>(original) || !argument)
      return;
    const Address &address = calls.addresses[argument.getArgNumber()];
    Operation *copy = mapping.lookup(original.getOperation());
    SmallVector<int64_t> strides(original.getStrides());
    if (index && address.stride != 0) {
      copy->insertOperands(copy->getNumOperands(), index);
      strides.push_back(address.stride);
    }
    copy->setAttr("strides", builder.getDenseI64ArrayAttr(strides));
    copy->setAttr("offset", builder.getIntegerAttr(builder.getIntegerType(64, /*isSigned=*/true),
                                                   original.getOffset() + address.offset +
                                                       turn * address.stride));
  });
}

void inlineCalls(func::FuncOp caller, Calls &calls) {
  OpBuilder builder(caller.front().getTerminator());
  IRMapping frames;
  for (const FrameOp frame : calls.callee.getOps<FrameOp>())
    builder.clone(*frame, frames);
  // A sweep cannot begin within a loop, so the first stands for all.
  if (calls.count > 1) {
    auto sweep = cast<SweepOp>(builder.clone(**calls.callee.getOps<SweepOp>().begin()));
    sweep.setCoefficients(sweep.getCoefficients() * calls.count);
  }
  if (calls.count == 1 || isShort(calls.callee)) {
    for (unsigned turn = 0; turn < calls.count; ++turn)
      copyBody(builder, calls, turn, {}, frames);
    return;
  }
  auto loop = LoopOp::create(builder, caller.getLoc(), calls.count);
  builder.setInsertionPointToEnd(loop.getBody());
  copyBody(builder, calls, 0, loop.getIndex(), frames);
}

} // namespace

void inlineSteps(ModuleOp module) {
  SymbolTable symbols(module);
  DenseMap<StringRef, unsigned> callCounts;
  module.walk([&](CallOp call) { ++callCounts[call.getCallee()]; });
  auto callers = llvm::filter_to_vector(module.getOps<func::FuncOp>(), [](func::FuncOp function) {
    return function.isPublic() && !function.isExternal() && !function.getOps<CallOp>().empty();
  });
  for (func::FuncOp caller : callers) {
    for (CallOp call : caller.getOps<CallOp>())
      if (auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
          callee && !callee.isExternal())
        removeDeadCode(callee.front());
    std::optional<SmallVector<Calls>> all = callsToInline(caller, symbols, callCounts);
    if (!all)
      continue;
    for (const CallOp call : llvm::make_early_inc_range(caller.getOps<CallOp>()))
      call->erase();
    for (Calls &calls : *all) {
      inlineCalls(caller, calls);
      symbols.erase(calls.callee);
    }
  }
}

} // namespace nttc::avr
