// Whole polynomials as normal forms. A transform is an isomorphism of rings, so a polynomial and
// its transform have one form.
#pragma once

#include "compiler/proof/algebra/Residues.h"
#include "compiler/proof/kernels/Blocks.h"

namespace nttc::proof {

/// Atom i of a ring is x^i.
class Rings {
public:
  Residues &of(ntt::RingAttr ring);
  Residues &of(ntt::PolyType type) { return of(type.getRing()); }

  /// Null if it is no isomorphism.
  const Blocks *blocksOf(ntt::TransformAttr transform);

  /// One polynomial of an argument's row, as it was on entry.
  Residue argument(unsigned number, unsigned element, ntt::PolyType type);
  Residue constant(ntt::ConstantOp op);
  /// An `embed` or a `resize`. It is worked out for a constant, and otherwise known by its name.
  Residue moved(mlir::Operation *op, const Residue &element);

  /// For forms that differ: how.
  std::string difference(ntt::PolyType type, const Residue &found, const Residue &wanted);

private:
  Residue fromCoefficients(ntt::RingAttr ring, llvm::ArrayRef<uint32_t> coefficients);

  std::map<const void *, Residues> rings;
  std::map<const void *, std::optional<Blocks>> transforms;
  llvm::DenseMap<std::pair<mlir::Attribute, mlir::Type>, Residue> constants;
};

} // namespace nttc::proof
