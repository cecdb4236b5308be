#include "dialects/proof/Proof.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#include "dialects/proof/ProofDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/proof/ProofTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/proof/ProofOps.cpp.inc"

void nttc::proof::ProofDialect::initialize() {
  addTypes<NumberType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/proof/ProofOps.cpp.inc"
      >();
}
