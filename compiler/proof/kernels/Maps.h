// The maps by their definitions. Elsewhere in the proofs a map is known only by its name.
#pragma once

#include "compiler/proof/algebra/Estimator.h"
#include "compiler/proof/algebra/Residues.h"
#include "dialects/ntt/Ntt.h"

namespace nttc::proof {

/// Whether the map takes the very integer in an argument, where others take its residue in [0, q).
bool seesWhatWasRead(ntt::MapOp map);

/// How many results the map has.
unsigned resultsOf(ntt::MapOp map);

/// The indices of the values that one result depends on.
llvm::SmallVector<unsigned, 2> indicesOf(ntt::MapOp map, unsigned result);

/// The map on the estimator's inputs.
Quantity define(ntt::MapOp map, Estimator &on);

/// An integer that a map is given: one in [0, q), or else what an argument held on entry.
struct MapOperand {
  Residue residue;
  bool isCanonical = true;
};

Residue applyMap(ntt::MapOp map, llvm::ArrayRef<MapOperand> operands, Residues &residues);

} // namespace nttc::proof
