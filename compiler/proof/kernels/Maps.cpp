#include "compiler/proof/kernels/Maps.h"

using namespace mlir;

namespace nttc::proof {

using ntt::MapKind;

bool seesWhatWasRead(ntt::MapOp map) {
  return llvm::is_contained({MapKind::Decompress, MapKind::Recentre, MapKind::Exceeds},
                            map.getKind());
}

unsigned resultsOf(ntt::MapOp map) {
  unsigned n = map.getType().getRing().getN();
  return map.getKind() == MapKind::DecodePair ? n / 2 : n;
}

SmallVector<unsigned, 2> indicesOf(ntt::MapOp map, unsigned result) {
  if (map.getKind() == MapKind::DecodePair)
    return {result, result + resultsOf(map)};
  return {result};
}

Quantity define(ntt::MapOp map, Estimator &on) {
  std::vector<Quantity> in = on.inputs();
  Integer q = map.getType().getRing().getQ();
  Integer power = Integer::bit(map.getBits());
  auto rounded = [&](const Quantity &value, const Integer &divisor) {
    return on.quotient(on.add(value, divisor / 2), divisor);
  };
  switch (map.getKind()) {
  case MapKind::Compress:
    return on.remainder(rounded(on.multiply(in[0], power), q), power);
  case MapKind::Decompress:
    return rounded(on.multiply(in[0], q), power);
  case MapKind::Truncate:
    return on.quotient(in[0], power);
  case MapKind::Recentre:
    return on.add(on.multiply(in[0], power), power / 2);
  case MapKind::Exceeds:
    return on.atLeast(on.multiply(in[0], power), q);
  case MapKind::DecodePair: {
    // |u| + |v| is the larger of |u + v| and |u - v|.
    Integer half = (q - 1) / 2;
    Quantity u = on.add(in[0], -half);
    Quantity v = on.add(in[1], -half);
    auto isNear = [&](const Quantity &value) {
      Quantity above = on.atLeast(value, -half + 1);
      return on.add(above, on.atLeast(value, half), -1);
    };
    Quantity sumIsNear = isNear(on.add(u, v));
    return on.multiply(sumIsNear, isNear(on.add(u, v, -1)));
  }
  }
  llvm_unreachable("every kind is handled");
}

Residue applyMap(ntt::MapOp map, ArrayRef<MapOperand> operands, Residues &residues) {
  std::vector<Residue> arguments;
  for (const MapOperand &operand : operands)
    llvm::append_values(arguments, operand.residue, residues.constant(operand.isCanonical ? 1 : 0));
  return residues.apply(
      stringifyMapKind(map.getKind()),
      {map->getPropertiesAsAttribute().getAsOpaquePointer(), map.getType().getAsOpaquePointer()},
      std::move(arguments));
}

} // namespace nttc::proof
