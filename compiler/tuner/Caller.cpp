#include "compiler/tuner/Caller.h"

#include "compiler/tuner/Knobs.h"

#include <set>

using namespace mlir;

namespace nttc::tuner {
namespace {

using lowering::Frame;

/// More than a wipe adds to any stack.
constexpr unsigned kDeepFrameBytes = 100;

/// Any combination that fits the registers is chosen before this.
constexpr Cost kOutOfRegisters{kNoLimit / 128, kNoLimit / 128, kNoLimit / 128};

bool isOwnStep(func::FuncOp callee, func::FuncOp caller) {
  for (auto other : caller->getParentOfType<ModuleOp>().getOps<func::FuncOp>())
    for (auto call : other.getOps<func::CallOp>())
      if (other != caller && call.getCallee() == callee.getName())
        return false;
  return callee.isPrivate();
}

} // namespace

Caller::Caller(func::FuncOp function) : function(function) {
  llvm::MapVector<func::FuncOp, int64_t> calls;
  for (auto call : function.getOps<func::CallOp>())
    ++calls[SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr())];
  for (auto [callee, count] : calls)
    callees.push_back({callee, count});
}

/// Functions that have the callees' frames, and do nothing.
OwningOpRef<ModuleOp> Caller::standIns(const std::vector<Frame> &frames) {
  OwningOpRef<ModuleOp> module = moduleLike(function);
  OpBuilder builder = OpBuilder::atBlockEnd(module->getBody());
  for (auto [callee, frame] : llvm::zip(callees, frames)) {
    func::FuncOp real = callee.function;
    auto empty =
        func::FuncOp::create(builder, real.getLoc(), real.getName(), real.getFunctionType());
    if (isOwnStep(real, function))
      empty.setPrivate();
    OpBuilder inside = OpBuilder::atBlockEnd(empty.addEntryBlock());
    func::ReturnOp::create(inside, real.getLoc());
    lowering::targetOf(function).giveFrame(empty, frame);
  }
  return module;
}

/// It is compiled with stand-ins for its kernels, whose own figures are then taken off.
FailureOr<Caller::Count> Caller::compile(const std::vector<Frame> &frames) {
  if (auto known = counts.find(frames); known != counts.end())
    return known->second;
  OwningOpRef<ModuleOp> alone = standIns(frames);
  OwningOpRef<ModuleOp> called = standIns(frames);
  func::FuncOp copy = function.clone();
  called->push_back(copy);
  for (ModuleOp module : {*alone, *called})
    if (!lowering::lowerForTrial(module, {}).value_or(false))
      return function.emitError("its calls could not be lowered");
  const lowering::Target &target = lowering::targetOf(function);
  const KernelReport whole = target.measure(copy);
  Count count{{static_cast<int64_t>(whole.cycles), whole.flashBytes, whole.stackBytes}};
  for (auto [callee, standIn] : llvm::zip(callees, alone->getOps<func::FuncOp>())) {
    const KernelReport own = target.measure(standIn);
    count.added.cycles -= callee.calls * static_cast<int64_t>(own.cycles);
    count.added.flash -= own.flashBytes;
    count.calleeStacks.push_back(own.stackBytes);
  }
  return counts[frames] = count;
}

/// Transforms are too large for that, and so is code that others call too.
bool Caller::mayInline() const {
  return llvm::all_of(callees, [&](Callee callee) {
    std::optional<ntt::Kernel> kernel = ntt::Kernel::match(callee.function);
    return kernel && !kernel->transform && isOwnStep(callee.function, function);
  });
}

FailureOr<Cost> Caller::compileWhole(ArrayRef<const Trial *> trials) {
  OwningOpRef<ModuleOp> module = moduleLike(function);
  Cost apart;
  Pieces shared;
  for (auto [callee, trial] : llvm::zip(callees, trials)) {
    lowerCopy(*module, *ntt::Kernel::match(callee.function), trial->plan, trial->depth);
    apart.cycles += callee.calls * trial->cycles;
    apart.flash += trial->allFlash() - flashOf(trial->shared);
    shared.insert(trial->shared.begin(), trial->shared.end());
  }
  func::FuncOp copy = function.clone();
  module->push_back(copy);
  const FailureOr<bool> fits = lowering::lowerForTrial(*module, {});
  if (failed(fits))
    return failure();
  if (!*fits)
    return kOutOfRegisters;
  const KernelReport whole = lowering::targetOf(function).measure(copy);
  return Cost{static_cast<int64_t>(whole.cycles) - apart.cycles,
              whole.flashBytes - apart.flash - flashOf(shared), whole.stackBytes};
}

FailureOr<Cost> Caller::count(ArrayRef<const Trial *> trials) {
  if (mayInline() && !llvm::is_contained(trials, nullptr))
    return compileWhole(trials);
  std::vector<Frame> frames;
  for (const Trial *trial : trials)
    frames.push_back(trial ? trial->frame : Frame{});
  FailureOr<Count> count = compile(frames);
  if (failed(count))
    return failure();
  return count->added;
}

LogicalResult Caller::bound() {
  const std::vector<Frame> best(callees.size(), {.savedRegisters = ~0U});
  const FailureOr<Count> shallow = compile(best);
  if (failed(shallow))
    return failure();
  least = {shallow->added.cycles - kWipeSpread.cycles, shallow->added.flash - kWipeSpread.flash};
  // A callee that wipes has its own margin, so each kind of callee is made the deepest in turn.
  const std::set<int64_t> kinds(shallow->calleeStacks.begin(), shallow->calleeStacks.end());
  for (const int64_t kind : kinds) {
    std::vector<Frame> frames = best;
    for (auto [frame, stack] : llvm::zip(frames, shallow->calleeStacks))
      frame.bytes = kinds.size() > 1 && stack == kind ? kDeepFrameBytes : 0;
    const FailureOr<Count> deep = compile(frames);
    if (failed(deep))
      return failure();
    for (auto [index, callee] : llvm::enumerate(callees))
      if (shallow->calleeStacks[index] == kind)
        callee.stackAbove = deep->added.ram - deep->calleeStacks[index];
  }
  if (mayInline())
    for (Callee &callee : callees) {
      least.cycles -= callee.calls * kInlineGain.cycles;
      least.flash -= kInlineGain.flash + callee.calls * kInlineGain.flash / 4;
      callee.stackAbove -= kInlineGain.ram;
    }
  return success();
}

} // namespace nttc::tuner
