#include "compiler/lift/Costs.h"

#include "compiler/tuner/Knobs.h"
#include "compiler/tuner/Search.h"
#include "dialects/zq/StrategyNames.h"

using namespace mlir;

namespace nttc::lift {
namespace {

constexpr int64_t kUnit = 16;
/// What does not fit the registers is never chosen while anything else does.
constexpr int64_t kUnfit = 10000 * kUnit;
/// A step of three takes as long as this many layers of two.
constexpr int64_t kLayersPerStepOfThree = 2;
/// A small ring has the loops of a large one, and compiles sooner.
constexpr unsigned kCountedLayers = 6;

/// A function of the ntt dialect that exists only to be counted.
class Specimen {
public:
  Specimen(ModuleOp like, int64_t prime, unsigned block, unsigned arguments)
      : module(ModuleOp::create(like.getLoc())), builder(like.getLoc(), like.getContext()) {
    (*module)->setAttrs(like->getAttrDictionary());
    auto goal = like->getAttrOfType<ntt::GoalAttr>(ntt::kGoalAttr);
    if (goal && strategyApplies(goal.getReduction(), prime))
      strategy = goal.getReduction();
    unsigned layers = std::min<unsigned>(kCountedLayers, llvm::countr_zero<uint64_t>(prime - 1));
    ring = builder.getAttr<ntt::RingAttr>(block << layers, prime, Wrap::Cyclic);
    blocks = builder.getType<ntt::PolyType>(ntt::findTransform(ring, block));
    words = builder.getType<zq::BufferType>(ring.getN(), zq::Format::Words, wordBytesFor(prime));
    builder.setInsertionPointToEnd(module->getBody());
    function = func::FuncOp::create(
        builder, "specimen", builder.getFunctionType(SmallVector<Type>(arguments, words), {}));
    builder.setInsertionPointToEnd(function.addEntryBlock());
  }

  Value read(unsigned argument, Type type) {
    Interval held{0, maxOfBytes(ntt::widthsFor(ring.getQ()).front())};
    function.setArgAttr(argument, zq::kRangeAttr, builder.getAttr<zq::RangeAttr>(held));
    return ntt::ReadOp::create(builder, type, function.getArgument(argument));
  }

  ntt::Kernel finish(Value result) {
    ntt::WriteOp::create(builder, result, function.getArgument(0),
                         static_cast<uint64_t>(words.capacity().hi));
    func::ReturnOp::create(builder);
    return *ntt::Kernel::match(function);
  }

  OwningOpRef<ModuleOp> module;
  ImplicitLocOpBuilder builder;
  std::string strategy = "split";
  ntt::RingAttr ring;
  ntt::PolyType blocks;
  zq::BufferType words;
  func::FuncOp function;
};

} // namespace

unsigned quarterBitsOf(int64_t value) {
  Int square = static_cast<Int>(value) * value;
  return bitsOf(square * square);
}

int64_t Costs::layerCost(int64_t prime) const {
  if (auto counted = layers.find(prime); counted != layers.end())
    return counted->second;
  // A fit to the counts of primes from 257 to 2^31.
  int64_t quarters = quarterBitsOf(prime);
  int64_t cost = quarters * quarters / 10 + 4 * kUnit;
  return prime % 256 == 1 ? cost : cost * 5 / 4;
}

int64_t Costs::transform(const Modulus &modulus) const {
  int64_t steps = 0;
  std::vector<unsigned> ways = *stepsFor(modulus.shape.n, modulus.shape.wrap, modulus.block);
  for (unsigned each : ways)
    steps += each == 2 ? 1 : kLayersPerStepOfThree;
  return modulus.shape.n * steps * layerCost(modulus.prime) / kUnit;
}

int64_t Costs::product(const Modulus &modulus) const {
  if (auto counted = products.find({modulus.prime, modulus.block}); counted != products.end())
    return modulus.shape.n * counted->second / kUnit;
  constexpr int64_t kByteProductCycles = 4;
  int64_t bytes = std::max(2U, bytesOf(modulus.prime));
  int64_t block = modulus.block;
  // Memory and products of bytes; then one reduction, and a twiddle for each value that wraps.
  int64_t cost = (6 * bytes + kByteProductCycles * bytes * bytes * block) * kUnit +
                 layerCost(modulus.prime) * (2 * block - 1) / block;
  return modulus.shape.n * cost / kUnit;
}

int64_t Costs::countLayer(int64_t prime) const {
  Specimen specimen(module, prime, 2, 1);
  Value input = specimen.read(0, specimen.builder.getType<ntt::PolyType>(specimen.ring));
  tuner::Bench bench(
      specimen.finish(ntt::ForwardOp::create(specimen.builder, specimen.blocks, input)));
  unsigned all = specimen.blocks.getTransform().getLayers();
  unsigned width = ntt::widthsFor(prime).front();
  for (unsigned count = std::min(all, tuner::kMostLayersInASweep - (width > 2 ? 1 : 0)); count > 0;
       --count)
    if (auto trial =
            bench.run({specimen.strategy, width, {{all - count, count}}}, tuner::Depth::Sweep))
      return trial->cycles * kUnit / count / specimen.ring.getN();
  return kUnfit;
}

int64_t Costs::countProduct(int64_t prime, unsigned block) const {
  Specimen specimen(module, prime, block, 2);
  Value lhs = specimen.read(0, specimen.blocks);
  Value rhs = specimen.read(1, specimen.blocks);
  tuner::Bench bench(specimen.finish(ntt::MulOp::create(specimen.builder, lhs, rhs)));
  int64_t cost = kUnfit;
  for (const tuner::Trial &trial : tuner::searchPlans(bench, {specimen.strategy}))
    cost = std::min(cost, trial.cycles * kUnit / specimen.ring.getN());
  return cost;
}

bool Costs::count(const Modulus &modulus) {
  if (!layers.contains(modulus.prime))
    layers.emplace(modulus.prime, countLayer(modulus.prime));
  std::pair key{modulus.prime, modulus.block};
  return !products.contains(key) &&
         products.emplace(key, countProduct(modulus.prime, modulus.block)).second;
}

} // namespace nttc::lift
