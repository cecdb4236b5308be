// The maps by their definitions. A map is an op that takes a few integers to each value of its
// result. Elsewhere in the proofs it is known only by its name, and its result only modulo q.
#pragma once

#include "compiler/proof/algebra/Estimator.h"
#include "compiler/proof/algebra/Residues.h"
#include "dialects/ntt/Ntt.h"

namespace nttc::proof {

bool isMap(mlir::Operation *op);

/// That of the routine that computes it.
llvm::StringRef titleOf(mlir::Operation *map);

/// Whether the map takes the very integer in an argument, where others take its residue in [0, q).
bool seesWhatWasRead(mlir::Operation *map);

/// The integers on which the definition depends only on their residue modulo q.
Range domainOf(mlir::Operation *map, const Integer &q);

/// How many values of a polynomial exist.
unsigned resultsOf(mlir::Value poly);

/// One value of a polynomial.
struct Source {
  mlir::Value poly;
  unsigned index;
};

/// What one result depends on, in the order of the routine's operands.
llvm::SmallVector<Source, 2> sourcesOf(mlir::Operation *map, unsigned result);

/// The map on the estimator's inputs. For `embed`, that is how far into its window a value lies.
Quantity define(mlir::Operation *map, Estimator &on);

/// An integer that a map is given: one in its domain, or else what an argument held on entry.
struct MapOperand {
  Residue residue;
  bool isCanonical = true;
};

Residue applyMap(mlir::Operation *map, llvm::ArrayRef<MapOperand> operands, Residues &residues);

/// The same one of a value and its negative, for what does not tell them apart.
Residue withoutSign(const Residue &value, Residues &residues);

} // namespace nttc::proof
