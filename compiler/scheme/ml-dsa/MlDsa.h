// Verification in ML-DSA (FIPS 204).
#pragma once

#include "compiler/scheme/Scheme.h"

namespace nttc {

SchemeFamily mlDsaFamily();

} // namespace nttc
