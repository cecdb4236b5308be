// Prepared factors. Their maker must leave the very form that their takers assume.
#pragma once

#include "compiler/proof/calls/Rings.h"
#include "dialects/ntt/StoredFactor.h"

namespace nttc::proof {

/// `element` times x^b, for the blocks of `type`.
Residue wrappedOf(const Residue &element, ntt::PolyType type, Rings &rings);

/// What buffer `number` of a factor holds.
Residue storedOf(const Residue &factor, ntt::StoredFactor form, unsigned number, ntt::PolyType type,
                 Rings &rings);

/// Fails unless the two take the same arguments, but for factors in the form of their makers.
mlir::LogicalResult checkFactors(mlir::func::FuncOp before, mlir::func::FuncOp after);

} // namespace nttc::proof
