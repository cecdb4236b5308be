#include "compiler/ntt/Plan.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

constexpr StringLiteral kPassesAttr = "ntt.passes";
constexpr StringLiteral kUnrollAttr = "ntt.unroll";
constexpr StringLiteral kTiledAttr = "ntt.tiled";
constexpr StringLiteral kRolledAttr = "ntt.rolled";
constexpr std::array<StringRef, 3> kTwiddlesNames{"hoisted", "streamed", "inlined"};

unsigned numberOr(Attribute attribute, unsigned fallback) {
  auto number = dyn_cast_if_present<IntegerAttr>(attribute);
  return number ? number.getValue().getLimitedValue(1U << 16) : fallback;
}

LayerGroup readGroup(Attribute attribute) {
  LayerGroup group;
  auto keys = dyn_cast<DictionaryAttr>(attribute);
  if (!keys)
    return group;
  group.layers = numberOr(keys.get("layers"), 1);
  group.unroll = numberOr(keys.get("unroll"), 1);
  for (auto [index, name] : llvm::enumerate(kTwiddlesNames))
    if (auto text = keys.getAs<StringAttr>("twiddles"); text && text == name)
      group.twiddles = static_cast<Twiddles>(index);
  return group;
}

} // namespace

bool isWellFormed(func::FuncOp function) {
  auto writes = function.getOps<WriteOp>();
  auto isKnown = [](Operation &op) {
    return isa<NttDialect>(op.getDialect()) || isa<func::ReturnOp>(op);
  };
  return llvm::hasSingleElement(writes) && llvm::all_of(function.getOps(), isKnown) &&
         llvm::all_of(function.getArgumentTypes(), llvm::IsaPred<zq::BufferType, IndexType>) &&
         (*writes.begin()).getBuffer() == function.getArgument(0) && function.getNumResults() == 0;
}

std::optional<Kernel> Kernel::match(func::FuncOp function) {
  if (!isWellFormed(function))
    return std::nullopt;
  Kernel kernel{function, *function.getOps<WriteOp>().begin()};

  for (Operation &op : function.front()) {
    if (!isa<ForwardOp, InverseOp>(op))
      continue;
    if (op.getResult(0) != kernel.write.getValue() || !op.getOperand(0).getDefiningOp<ReadOp>())
      return std::nullopt;
    kernel.transform = &op;
  }
  return kernel;
}

SmallVector<unsigned, 2> widthsFor(int64_t q) {
  unsigned least = std::max(2U, bytesOf(q));
  if (maxOfBytes(least) < 5 * q)
    return {least, least + 1};
  return {least};
}

unsigned tileOf(unsigned bit, unsigned n) {
  constexpr unsigned kRow = 7;
  unsigned pair = bit < 5 ? 3 : bit - (bit + 1) % 2;
  return (kRow | 3U << pair) & (n - 1);
}

bool isPossible(Kernel kernel, const LayerGroup &group) {
  RingAttr ring = kernel.ring();
  if (group.layers == 0 || group.first + group.layers > ring.getLayers())
    return false;
  unsigned top = ring.indexBits() - 1 - group.first;
  unsigned bottom = top + 1 - group.layers;
  if (!llvm::isPowerOf2_32(group.unroll) || group.unroll > 1U << bottom)
    return false;
  if (kernel.write.getBuffer().getType().getFormat() != zq::Format::Bits)
    return true;
  return tileOf(top, ring.getN()) == tileOf(bottom, ring.getN()) && group.unroll <= 8 &&
         (group.twiddles != Twiddles::Inlined || group.first == 0);
}

void setPlan(func::FuncOp function, const Plan &plan) {
  Builder builder(function);
  function->setAttr(zq::kStrategyAttr, builder.getStringAttr(plan.strategy));
  function->setAttr(zq::kWidthAttr, builder.getI64IntegerAttr(plan.width));
  SmallVector<Attribute> passes;
  for (const LayerGroup &group : plan.groups)
    passes.push_back(builder.getDictionaryAttr(
        {{"layers", builder.getI64IntegerAttr(group.layers)},
         {"twiddles",
          builder.getStringAttr(kTwiddlesNames.at(static_cast<size_t>(group.twiddles)))},
         {"unroll", builder.getI64IntegerAttr(group.unroll)}}));
  if (!passes.empty())
    function->setAttr(kPassesAttr, builder.getArrayAttr(passes));
  else
    function->setAttr(kUnrollAttr, builder.getI64IntegerAttr(plan.unroll));
  for (auto [name, wanted] : {std::pair{kTiledAttr, plan.tiled}, {kRolledAttr, plan.rolled}})
    if (wanted)
      function->setAttr(name, builder.getUnitAttr());
}

FailureOr<Plan> getPlan(Kernel kernel) {
  func::FuncOp function = kernel.function;
  Plan plan;
  if (auto strategy = function->getAttrOfType<StringAttr>(zq::kStrategyAttr))
    plan.strategy = strategy.str();
  plan.width = numberOr(function->getAttr(zq::kWidthAttr), widthsFor(kernel.ring().getQ()).back());
  plan.unroll = llvm::PowerOf2Ceil(numberOr(function->getAttr(kUnrollAttr), 1));
  plan.tiled = function->hasAttr(kTiledAttr);
  plan.rolled = function->hasAttr(kRolledAttr);
  if (!kernel.transform)
    return plan;

  unsigned layers = kernel.ring().getLayers();
  if (auto passes = function->getAttrOfType<ArrayAttr>(kPassesAttr))
    llvm::transform(passes, std::back_inserter(plan.groups), readGroup);
  else
    plan.groups.resize(layers);
  unsigned done = 0;
  bool possible = true;
  for (LayerGroup &group : plan.groups) {
    group.first = kernel.isInverse() ? layers - done - group.layers : done;
    done += group.layers;
    possible = possible && done <= layers && isPossible(kernel, group);
  }
  if (!possible || done != layers || layers == 0)
    return function.emitError() << "ntt.passes must run each of the " << layers
                                << " layers once, in groups that the layout allows";
  return plan;
}

} // namespace nttc::ntt
