#include "compiler/c/Passes.h"

#include "compiler/pipeline/Passes.h"
#include "compiler/pipeline/Pipelines.h"

#include "mlir/Dialect/EmitC/IR/EmitC.h"

using namespace mlir;

namespace nttc::c {

#define GEN_PASS_DECL
#define GEN_PASS_DEF_CPLAN
#define GEN_PASS_DEF_CREDUCEBYWORDS
#define GEN_PASS_DEF_CSPLITLOOPS
#define GEN_PASS_DEF_CWIPESTACK
#define GEN_PASS_DEF_ZQTOEMITC
#include "compiler/c/Passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "compiler/c/Passes.h.inc"

struct CPlan : impl::CPlanBase<CPlan> {
  void runOnOperation() override { plan(getOperation()); }
};

struct CReduceByWords : impl::CReduceByWordsBase<CReduceByWords> {
  void runOnOperation() override { reduceByWords(getOperation()); }
};

struct ZqToEmitC : impl::ZqToEmitCBase<ZqToEmitC> {
  void runOnOperation() override {
    if (failed(convertToEmitC(getOperation())))
      signalPassFailure();
  }
};

struct CSplitLoops : impl::CSplitLoopsBase<CSplitLoops> {
  void runOnOperation() override { splitLoops(getOperation()); }
};

struct CWipeStack : impl::CWipeStackBase<CWipeStack> {
  void runOnOperation() override { wipeStack(getOperation()); }
};

} // namespace

void addLoweringToZq(OpPassManager &passes) { addLoweringToZqWith(passes, createCReduceByWords()); }

void addConversion(OpPassManager &passes) {
  passes.addPass(createZqToEmitC());
  passes.addPass(createCSplitLoops());
  passes.addPass(createCWipeStack());
}

void registerPasses() { registerCPasses(); }

} // namespace nttc::c
