// Attributes that belong to no one dialect, since they outlive each.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace nttc {

/// On the module: the start of every symbol.
constexpr llvm::StringLiteral kPrefixAttr = "nttc.prefix";
/// On a function: comment lines for the listing.
constexpr llvm::StringLiteral kDocAttr = "doc";
/// On a function: it gets the short searches of the tuner's trials, and so exactly a trial's code.
constexpr llvm::StringLiteral kQuickAttr = "nttc.quick";
/// On a function that a pass has refused: it needs more registers than there are. Without this or a
/// remedy, a failure on what nttc itself imported is a fault of nttc.
constexpr llvm::StringLiteral kOutOfRegistersAttr = "nttc.out_of_registers";
/// On a function whose products are lifted: the primes that they go through.
constexpr llvm::StringLiteral kPrimesAttr = "nttc.primes";
/// On a module that a pass has refused for what its spec asks: what the user can do about it.
constexpr llvm::StringLiteral kRemedyAttr = "nttc.remedy";

} // namespace nttc
