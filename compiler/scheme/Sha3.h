// FIPS 202 at compile time, for expanding a pinned key.
#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace nttc {

std::vector<uint8_t> shake128(llvm::ArrayRef<uint8_t> input, size_t length);
std::vector<uint8_t> shake256(llvm::ArrayRef<uint8_t> input, size_t length);
/// SHA3-256.
std::vector<uint8_t> sha3Bits256(llvm::ArrayRef<uint8_t> input);

} // namespace nttc
