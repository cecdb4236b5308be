#include "compiler/avr/Frame.h"
#include "compiler/avr/Passes.h"
#include "compiler/avr/Rampz.h"
#include "compiler/avr/Wipe.h"
#include "compiler/isel/Select.h"
#include "compiler/lowering/Target.h"
#include "compiler/math/Primes.h"
#include "compiler/spec/Spec.h"

using namespace mlir;

namespace nttc::lowering {
namespace {

/// Runs `action` on a function that has a body, and whose module names a part that exists.
template <auto action>
LogicalResult onBody(func::FuncOp function, const Options &options) {
  if (failed(avr::checkPart(function)))
    return failure();
  if (function.isExternal())
    return success();
  if constexpr (std::is_invocable_v<decltype(action), func::FuncOp, Options>) {
    return action(function, options);
  } else if constexpr (std::is_void_v<decltype(action(function))>) {
    action(function);
    return success();
  } else {
    return action(function);
  }
}

LogicalResult select(ModuleOp module, const Options &options) {
  return forEachFunction(module, [&](func::FuncOp function) {
    return function.isExternal() ? success()
                                 : isel::selectInstructions(function, options.givesHints);
  });
}

LogicalResult allocate(func::FuncOp function, const Options &options) {
  auto isIndexed = [](Operation *op) -> WalkResult {
    return failure(isa<avr::Access, avr::LoopOp, avr::LayersOp, avr::LookupOp, avr::CallOp>(op));
  };
  if (function.walk(isIndexed).wasInterrupted())
    return function.emitError("pointers must be assigned before registers are allocated");
  Operation *crowded = avr::allocateRegisters(
      function, function->hasAttr(kQuickAttr) ? avr::Effort::Trial : avr::Effort::Final);
  if (!crowded)
    return success();
  function->setAttr(kOutOfRegistersAttr, UnitAttr::get(function.getContext()));
  if (options.isTrial)
    return failure();
  return crowded->emitError("more bytes are live here than the registers can hold");
}

LogicalResult inlineSteps(ModuleOp module, const Options &) {
  avr::inlineSteps(module);
  return success();
}

LogicalResult shareSaves(ModuleOp module, const Options &) {
  avr::shareSaves(module);
  return success();
}

LogicalResult insertWipes(ModuleOp module, const Options &) {
  if (failed(forEachFunction(module, avr::checkPart)))
    return failure();
  avr::insertWipes(module);
  return success();
}

LogicalResult checkAllocation(func::FuncOp function, const Options &options) {
  return options.isTrial ? success() : avr::checkAllocation(function);
}

constexpr std::array kSelectionSteps{
    Step{"zq-to-avr", "Select instructions, and add their tables to the module", nullptr, select}};

constexpr std::array kBackendSteps{
    Step{"avr-inline", "Put the code of light steps in place of their calls", nullptr, inlineSteps},
    Step{"avr-schedule", "Reorder instructions for fewer live bytes and copies",
         onBody<avr::schedule>},
    Step{"avr-form-comparisons", "Compare where only the carry is used",
         onBody<avr::formComparisons>},
    Step{"avr-assign-pointers", "Turn indexed accesses into pointer instructions",
         onBody<avr::assignPointers>},
    Step{"avr-allocate", "Allocate registers", onBody<allocate>},
    Step{"avr-insert-frame", "Add the prologue and the epilogue", onBody<avr::insertFrame>},
    Step{"avr-share-saves",
         "Save registers once in a function, in place of each private one that it calls", nullptr,
         shareSaves},
    Step{"avr-insert-wipes",
         "Make the functions that `avr.wipe` names zero the stack that they used", nullptr,
         insertWipes},
    Step{"avr-relax-branches", "Give each loop a branch that reaches", onBody<avr::relaxBranches>},
    Step{"avr-check-allocation", "Check registers and the calling convention",
         onBody<checkAllocation>}};

/// A fit to the counts of primes from 257 to 2^31. `split` is shorter for those that are 1 mod 256.
int64_t estimateLayer(int64_t prime) {
  int64_t quarters = quarterBitsOf(prime);
  int64_t cost = quarters * quarters / 10 + 4 * 16;
  return prime % 256 == 1 ? cost : cost * 5 / 4;
}

int64_t estimateProduct(int64_t prime, int64_t block, int64_t layer) {
  constexpr int64_t kMemoryCycles = 6;
  constexpr int64_t kByteProductCycles = 5;
  int64_t bytes = std::max(2U, bytesOf(prime));
  // Memory and products of bytes; then one reduction, and a twiddle for each value that wraps.
  int64_t cost = (kMemoryCycles + kByteProductCycles * bytes * block) * bytes * 16 +
                 layer * (2 * block - 1) / block;
  // Blocks of over four do not stay in the registers.
  return block > 4 ? cost + cost * 40 / 100 : cost;
}

/// A `mul` takes two cycles, and its carry seldom goes past a third byte.
unsigned priceConstantProduct(unsigned constant, unsigned width) {
  return constant == 0 ? 0 : (constant == 1 ? 0 : 2) + std::min(width, 3U);
}

/// The mask, its bytes of the constant, and the addition. A low byte of 1 is the carry itself.
unsigned priceLift(Int amount, unsigned width) { return 3 * width - ((amount & 255) == 1 ? 2 : 0); }

constexpr Estimates kEstimates{.prices = {.addition = 1,
                                          .access = 2,
                                          .byteProduct = 5,
                                          .constantProduct = priceConstantProduct,
                                          .lift = priceLift},
                               // 32 registers, less r0, r1, zero, a pointer and a counter.
                               .dataBytes = 26,
                               .pointers = 4,
                               .prologueBytes = 50,
                               .transformCodeBytes = 6000,
                               .transformTableBytes = 2,
                               .centreCycles = 6,
                               .padCycles = 13,
                               .foldCycles = 22,
                               .digitCycles = 25,
                               .layer = estimateLayer,
                               .product = estimateProduct,
                               .rowBytes = 20,
                               .callCycles = 110,
                               .multiplyCycles = 2,
                               .longReductionCycles = 9,
                               .shortReductionCycles = 2};

/// `lpm` reaches 64 KB, of which the vectors and the application's own tables need some.
constexpr size_t kNearTableBytes = 60000;

class AvrTarget final : public Target {
public:
  [[nodiscard]] ArrayRef<Step> selectionSteps() const override { return kSelectionSteps; }
  [[nodiscard]] ArrayRef<Step> backendSteps() const override { return kBackendSteps; }

  void configure(ModuleOp module, const Spec &spec, ArrayRef<Attribute> wiping) const override {
    Builder builder(module);
    module->setAttr(avr::kWipeAttr, builder.getArrayAttr(wiping));
    module->setAttr(avr::kMcuAttr, builder.getStringAttr(spec.part.name));
    // Near tables would push the application's own PROGMEM out of the 64 KB that `lpm` reaches.
    if (avr::targetOf(module).device->hasElpm && spec.tables != Tables::Near)
      module->setAttr(avr::kFarAttr, builder.getUnitAttr());
  }

  void setRoomy(ModuleOp module, const Spec &spec, bool isRoomy) const override {
    if (!isRoomy)
      module->setAttr(avr::kShortWipesAttr, UnitAttr::get(module.getContext()));
    // Far tables are asked for by name where the room is a boot section's.
    else if (avr::targetOf(module).far && spec.tables == Tables::Auto)
      module->setAttr(avr::kPadLookupsAttr, UnitAttr::get(module.getContext()));
  }

  [[nodiscard]] const Estimates &estimates() const override { return kEstimates; }
  [[nodiscard]] Part defaultPart() const override {
    return avr::findDevice(avr::kDefaultPart)->part();
  }

  [[nodiscard]] std::optional<Part> partOf(ModuleOp module) const override {
    const avr::Device *device = avr::targetOf(module).device;
    if (!device)
      return std::nullopt;
    Part part = device->part();
    if (module->hasAttr(kPortableAttr))
      part.mostRamBytes = std::numeric_limits<unsigned>::max();
    return part;
  }

  [[nodiscard]] std::string settingsOf(Operation *op) const override {
    auto function = dyn_cast<func::FuncOp>(op);
    Operation *module = function ? op->getParentOp() : op;
    std::string settings = module->hasAttr(avr::kPadLookupsAttr) ? "padded " : "";
    if (function && avr::wipes(function))
      settings += module->hasAttr(avr::kShortWipesAttr) ? "short wipe " : "wipe ";
    return settings;
  }

  [[nodiscard]] KernelReport measure(func::FuncOp function) const override {
    return avr::measure(function);
  }

  [[nodiscard]] Frame frameOf(func::FuncOp function) const override {
    const avr::RegisterSet saved = avr::savedRegisters(function);
    const unsigned margin = avr::wipes(function) ? avr::kInterruptMarginBytes : 0;
    return {saved, avr::measure(function).stackBytes - margin - std::popcount(saved) -
                       avr::targetOf(function).device->pcBytes};
  }

  void giveFrame(func::FuncOp empty, Frame frame) const override {
    avr::imitateFrame(empty, frame.savedRegisters, frame.bytes);
  }

  [[nodiscard]] unsigned flashOf(Operation *symbol) const override { return avr::flashOf(symbol); }

  [[nodiscard]] std::optional<Table> asTable(Operation *symbol) const override {
    auto table = dyn_cast<avr::TableOp>(symbol);
    if (!table)
      return std::nullopt;
    auto bytes = table.getBytes();
    return Table{{reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size()},
                 table.getPageAligned()};
  }

  [[nodiscard]] Listing list(ModuleOp module) const override {
    const avr::Target target = avr::targetOf(module);
    size_t tableBytes = 0;
    for (auto table : module.getOps<avr::TableOp>())
      tableBytes += table.getBytes().size();
    return {.assembly = avr::emitAssembly(module),
            .flashBytes = avr::flashBytes(module),
            .hasFarTables = target.far,
            .needsFarTables =
                tableBytes > kNearTableBytes && target.device->hasElpm && !target.far};
  }
};

} // namespace

const Target &avrTarget() {
  static const AvrTarget target;
  return target;
}

} // namespace nttc::lowering
