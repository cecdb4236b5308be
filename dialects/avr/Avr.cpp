// The generated definitions of the avr dialect.
#include "dialects/avr/Avr.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dialects/avr/AvrDialect.cpp.inc"
#include "dialects/avr/AvrEnums.cpp.inc"
#include "dialects/avr/AvrInterfaces.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/avr/AvrTypes.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/avr/AvrOps.cpp.inc"

void nttc::avr::AvrDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "dialects/avr/AvrTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dialects/avr/AvrOps.cpp.inc"
      >();
}
