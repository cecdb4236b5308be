// Verification in Falcon, round 3.
#pragma once

#include "compiler/scheme/Scheme.h"

namespace nttc {

SchemeFamily falconFamily();

} // namespace nttc
