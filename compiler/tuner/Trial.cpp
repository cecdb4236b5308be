#include "compiler/tuner/Trial.h"

#include "compiler/lowering/Target.h"
#include "compiler/ntt/Passes.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace nttc::tuner {
namespace {

/// Whether a sweep reads the transform's input, and whether it writes its result.
std::pair<bool, bool> endsOf(ntt::Kernel kernel, const ntt::LayerGroup &group) {
  const bool atTop = group.first == 0;
  const bool atBlocks = group.first + group.layers == kernel.basis().getLayers();
  return kernel.isInverse() ? std::pair(atBlocks, atTop) : std::pair(atTop, atBlocks);
}

/// Whether it is a sweep of a transform that does not read the input.
bool isInner(ntt::Kernel kernel, const ntt::Plan &plan) {
  return kernel.transform && !endsOf(kernel, plan.groups.front()).first;
}

/// All that the code of an inner sweep depends on. Attributes and types are
/// unique, so their addresses will do.
std::string sweepKey(ntt::Kernel kernel, const ntt::Plan &plan) {
  const ntt::LayerGroup &group = plan.groups.front();
  std::string key = llvm::formatv(
      "{0} {1} {2} {3} {4} {5} {6} {7} {8} {9}",
      lowering::targetOf(kernel.function).settingsOf(kernel.function->getParentOp()),
      kernel.basis().getAsOpaquePointer(), kernel.isInverse(),
      kernel.write.getBuffer().getType().getAsOpaquePointer(), plan.strategy, plan.width,
      group.first, group.layers, llvm::to_underlying(group.twiddles), group.unroll);
  if (endsOf(kernel, group).second)
    key += llvm::formatv(" {0} {1}", kernel.write.getMax(), kernel.factor);
  return key;
}

/// A sweep from the middle of a transform takes, and may leave, whatever memory holds.
/// Under another name it has nothing that only a whole function gets, such as a wipe.
void isolate(ntt::Kernel kernel, const ntt::Plan &plan) {
  kernel.function.setName("sweep");
  if (!isInner(kernel, plan))
    return;
  Interval held = kernel.write.getBuffer().getType().capacity();
  held.hi = std::min(held.hi, maxOfBytes(plan.width));
  kernel.function.setArgAttr(0, zq::kRangeAttr,
                             zq::RangeAttr::get(kernel.function.getContext(), held));
}

ntt::Kernel copyInto(ModuleOp module, ntt::Kernel kernel) {
  func::FuncOp function = kernel.function.clone();
  module.push_back(function);
  return ntt::Kernel::match(function).value_or(kernel);
}

/// The figures of a lowered function, whose module holds only what it uses.
Trial measure(func::FuncOp function) {
  const lowering::Target &target = lowering::targetOf(function);
  KernelReport report = target.measure(function);
  Trial trial{.cycles = static_cast<int64_t>(report.cycles),
              .flash = report.flashBytes,
              .stack = report.stackBytes};
  for (Operation &symbol : *function->getBlock()) {
    // A function with an arithmetic belongs to the kernel alone.
    if (symbol.hasAttr(zq::kArithmeticAttr) || &symbol == function)
      continue;
    std::optional<lowering::Table> table = target.asTable(&symbol);
    uint64_t hash = table ? llvm::xxh3_64bits(table->bytes)
                          : llvm::xxh3_64bits(SymbolTable::getSymbolName(&symbol).getValue());
    trial.shared[hash] = target.flashOf(&symbol);
    trial.lookupFlash += table && table->isLookup ? std::ssize(table->bytes) : 0;
  }
  trial.flash -= trial.lookupFlash;
  return trial;
}

} // namespace

int64_t flashOf(const Pieces &shared) {
  int64_t flash = 0;
  for (const auto &[name, bytes] : shared)
    flash += bytes;
  return flash;
}

void setDepth(func::FuncOp function, Depth depth) {
  function->removeAttr(kQuickAttr);
  if (depth != Depth::Final)
    function->setAttr(kQuickAttr, UnitAttr::get(function.getContext()));
}

func::FuncOp lowerCopy(ModuleOp module, ntt::Kernel kernel, const ntt::Plan &plan, Depth depth) {
  ntt::Kernel copy = copyInto(module, kernel);
  if (depth == Depth::Sweep)
    isolate(copy, plan);
  setDepth(copy.function, depth);
  ntt::lowerToZq(copy, plan);
  return copy.function;
}

OwningOpRef<ModuleOp> moduleLike(func::FuncOp function) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(function.getLoc());
  (*module)->setAttrs(function->getParentOp()->getAttrDictionary());
  return module;
}

std::optional<Trial> SharedSweeps::find(const std::string &key,
                                        function_ref<std::optional<Trial>()> count) {
  std::unique_lock lock(mutex);
  auto &[once, trial] = sweeps[key];
  lock.unlock();
  std::call_once(once, [&] { trial = count(); });
  return trial;
}

Bench::Bench(ntt::Kernel kernel, SharedSweeps *shared)
    : home(moduleLike(kernel.function)), shared(shared) {
  this->kernel = copyInto(*home, kernel);
}

std::optional<Trial> Bench::run(const ntt::Plan &plan, Depth depth) {
  for (const Record &record : records)
    if (record.depth == depth && record.plan == plan)
      return record.trial;
  if (faulted)
    return std::nullopt;
  records.push_back({plan, depth, compile(plan, depth)});
  return records.back().trial;
}

std::optional<Trial> Bench::compile(const ntt::Plan &plan, Depth depth) {
  auto count = [&]() -> std::optional<Trial> {
    OwningOpRef<ModuleOp> module = moduleLike(kernel.function);
    func::FuncOp copy = lowerCopy(*module, kernel, plan, depth);
    FailureOr<bool> fits = lowering::lowerForTrial(
        *module, {.effort = depth == Depth::Sweep ? zq::kSweepEffort : zq::kFinalEffort});
    faulted = failed(fits);
    if (!fits.value_or(false))
      return std::nullopt;
    Trial trial = measure(copy);
    trial.plan = plan;
    trial.depth = depth;
    if (depth != Depth::Sweep)
      trial.frame = lowering::targetOf(*module).frameOf(copy);
    return trial;
  };
  if (shared && depth == Depth::Sweep && isInner(kernel, plan))
    return shared->find(sweepKey(kernel, plan), count);
  return count();
}

Bench &benchFor(ntt::Kernel kernel, Benches &benches) {
  OwningOpRef<func::FuncOp> copy = kernel.function.clone();
  copy->setName("kernel");
  copy->setPublic();
  (*copy)->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  std::string text = lowering::targetOf(kernel.function).settingsOf(kernel.function);
  llvm::raw_string_ostream stream(text);
  copy->print(stream, OpPrintingFlags().assumeVerified().useLocalScope());
  std::unique_ptr<Bench> &bench = benches.byText[text];
  if (!bench)
    bench = std::make_unique<Bench>(kernel, &benches.sweeps);
  return *bench;
}

} // namespace nttc::tuner
