// The ntt dialect. Ntt.td describes it.
#pragma once

#include "dialects/zq/Zq.h"

#include "dialects/ntt/NttDialect.h.inc"
#include "dialects/ntt/NttEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/ntt/NttAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/ntt/NttTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/ntt/NttOps.h.inc"
