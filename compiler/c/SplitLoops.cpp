// At -O2, GCC vectorises a loop only if whole vectors cover its turns.
#include "compiler/c/Passes.h"
#include "compiler/c/Term.h"

using namespace mlir;

namespace nttc::c {
namespace {

/// The bytes of a vector, and of half a vector.
constexpr std::array<uint64_t, 2> kTurnsAtOnce{16, 8};

bool isInnermost(emitc::ForOp loop) {
  return llvm::none_of(*loop.getBody(), llvm::IsaPred<emitc::ForOp, emitc::CallOp>);
}

/// Copies of it take its first turns.
void split(emitc::ForOp loop) {
  std::optional<uint64_t> first = Term(loop.getLowerBound()).known();
  const std::optional<uint64_t> end = Term(loop.getUpperBound()).known();
  if (!first || !end)
    return;
  Operation *before = loop->getPrevNode();
  while (isa_and_present<emitc::LiteralOp>(before))
    before = before->getPrevNode();
  auto pragma = dyn_cast_if_present<emitc::VerbatimOp>(before);
  const bool isIndependent = pragma && pragma.getValue() == kIndependentMacro;
  OpBuilder builder(loop);
  Writer writer(builder, loop.getLoc());
  for (const uint64_t atOnce : kTurnsAtOnce) {
    const uint64_t tail = *end - (*end - *first) % atOnce;
    if (tail == *end)
      return;
    if (tail == *first)
      continue;
    Value between = writer.index(tail);
    cast<emitc::ForOp>(builder.clone(*loop)).setUpperBound(between);
    if (isIndependent)
      builder.clone(*pragma);
    loop.setLowerBound(between);
    first = tail;
  }
}

} // namespace

void splitLoops(ModuleOp module) {
  SmallVector<emitc::ForOp> loops;
  module.walk([&](emitc::ForOp loop) { loops.push_back(loop); });
  llvm::for_each(llvm::filter_to_vector(loops, isInnermost), split);
}

} // namespace nttc::c
