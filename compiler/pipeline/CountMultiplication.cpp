// The papers' first figure is for one multiplication alone, so it is counted in a loop of its own.
#include "compiler/avr/Backend.h"
#include "compiler/ntt/LoopNest.h"
#include "compiler/pipeline/Steps.h"
#include "compiler/zq/Passes.h"

using namespace mlir;

namespace nttc {

unsigned countMultiplication(func::FuncOp kernel, Session &session) {
  constexpr unsigned kTurns = 64;
  int64_t q = kernel->getAttrOfType<IntegerAttr>(zq::kModulusAttr).getInt();
  FailureOr<zq::Toolkit> toolkit = zq::Toolkit::of(kernel, session.recipesFor(kernel.getName(), q));
  if (failed(toolkit))
    return 0;
  OwningOpRef<ModuleOp> module = ModuleOp::create(kernel.getLoc());
  (*module)->setAttrs(kernel->getParentOp()->getAttrDictionary());
  OpBuilder builder = OpBuilder::atBlockEnd(module->getBody());
  auto words = builder.getType<zq::BufferType>(kTurns, zq::Format::Words, 4);
  auto loop = func::FuncOp::create(builder, kernel.getLoc(), kernel.getName(),
                                   builder.getFunctionType({words}, {}));
  for (StringRef name : {zq::kModulusAttr, zq::kStrategyAttr, zq::kWidthAttr})
    loop->setAttr(name, kernel->getAttr(name));
  Int largest =
      std::min({toolkit->capacity, toolkit->multiplier.operandMax(), words.capacity().hi});
  loop.setArgAttr(0, zq::kRangeAttr, zq::RangeAttr::get(loop.getContext(), {0, largest}));
  builder.setInsertionPointToEnd(loop.addEntryBlock());
  func::ReturnOp::create(builder, kernel.getLoc());

  ntt::LoopNest nest(loop, kernel.getLoc());
  ntt::View from = ntt::View::whole(loop.getArgument(0));
  ntt::View to{from.buffer, from.bits, nest.newStage()};
  nest.forEach(from.bits, [&] {
    Value twiddle =
        nest.twiddle(from.bits, 0, [&](unsigned turn) { return q - 1 - turn * q / kTurns; });
    Value product = nest.create<zq::MulTwiddleOp>(nest.load(from, 0), twiddle, zq::RangeAttr());
    nest.store(product, to, 0, words.capacity().hi);
  });
  if (failed(lowerForCounting(*module, session)))
    return 0;
  uint64_t cycles = 0;
  for (PassProfile &pass : avr::measure(loop).profile)
    cycles += pass.cycles["multiplication"] + pass.cycles["moves"];
  // What is left over sets up the loop.
  return cycles / kTurns;
}

} // namespace nttc
