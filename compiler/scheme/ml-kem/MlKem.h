// ML-KEM (FIPS 203).
#pragma once

#include "compiler/scheme/Scheme.h"

namespace nttc {

SchemeFamily mlKemFamily();

} // namespace nttc
