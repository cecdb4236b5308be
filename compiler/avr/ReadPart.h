// The spec's key `mcu`.
#pragma once

#include "compiler/spec/KeyReader.h"
#include "compiler/target/Part.h"

namespace nttc::avr {

/// Refuses a name that is no AVR with a multiplier.
Part readPart(KeyReader &keys);

} // namespace nttc::avr
