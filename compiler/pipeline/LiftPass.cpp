#include "compiler/lift/Lift.h"
#include "compiler/pipeline/Passes.h"

namespace nttc {

#define GEN_PASS_DEF_NTTLIFT
#include "compiler/pipeline/Passes.h.inc"

namespace {

struct NttLift : impl::NttLiftBase<NttLift> {
  void runOnOperation() override {
    if (failed(lift::liftProducts(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace nttc
