// The proof dialect. Proof.td describes it.
#pragma once

#include "dialects/avr/Avr.h"

#include "dialects/proof/ProofDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/proof/ProofTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/proof/ProofOps.h.inc"

namespace nttc::proof {

inline bool isHint(mlir::Operation *op) {
  return llvm::isa_and_present<ProofDialect>(op->getDialect());
}

} // namespace nttc::proof
