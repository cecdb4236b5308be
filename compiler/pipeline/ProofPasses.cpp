// The passes that prove what the others did.
#include "compiler/pipeline/Passes.h"
#include "compiler/proof/Proofs.h"

namespace nttc {

#define GEN_PASS_DEF_PROOFREMEMBER
#define GEN_PASS_DEF_PROVELIFTING
#define GEN_PASS_DEF_PROVECALLS
#define GEN_PASS_DEF_PROVEKERNELS
#define GEN_PASS_DEF_PROVESELECTION
#include "compiler/pipeline/Passes.h.inc"

namespace {

struct ProofRemember : impl::ProofRememberBase<ProofRemember> {
  void runOnOperation() override { proof::remember(getOperation()); }
};

struct ProveLifting : impl::ProveLiftingBase<ProveLifting> {
  void runOnOperation() override {
    if (failed(proof::proveLifting(getOperation())))
      signalPassFailure();
  }
};

struct ProveCalls : impl::ProveCallsBase<ProveCalls> {
  void runOnOperation() override {
    if (failed(proof::proveCalls(getOperation())))
      signalPassFailure();
  }
};

struct ProveKernels : impl::ProveKernelsBase<ProveKernels> {
  void runOnOperation() override {
    if (failed(proof::proveKernels(getOperation())))
      signalPassFailure();
  }
};

struct ProveSelection : impl::ProveSelectionBase<ProveSelection> {
  void runOnOperation() override {
    if (failed(proof::proveSelection(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace nttc
