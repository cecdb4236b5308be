#include "compiler/proof/kernels/Maps.h"

#include "compiler/proof/Remembered.h"

using namespace mlir;

namespace nttc::proof {

using ntt::MapKind;

static bool isKind(Operation *op, ArrayRef<MapKind> kinds) {
  auto map = dyn_cast_if_present<ntt::MapOp>(op);
  return map && llvm::is_contained(kinds, map.getKind());
}

bool isMap(Operation *op) { return isa<ntt::MapOp, ntt::EmbedOp>(op); }

StringRef titleOf(Operation *map) {
  return isa<ntt::EmbedOp>(map) ? "embed" : stringifyMapKind(cast<ntt::MapOp>(map).getKind());
}

bool seesWhatWasRead(Operation *map) {
  return isKind(map, {MapKind::Decompress, MapKind::Recentre, MapKind::Exceeds});
}

Range domainOf(Operation *map, const Integer &q) {
  if (isKind(map, MapKind::Mod))
    return {-((q - 1) / 2), q - 1};
  return {isKind(map, MapKind::Nonzero) ? -(q - 1) : 0, q - 1};
}

unsigned resultsOf(Value poly) {
  unsigned n = cast<ntt::PolyType>(poly.getType()).getRing().getN();
  return isKind(poly.getDefiningOp(), MapKind::DecodePair) ? n / 2 : n;
}

SmallVector<Source, 2> sourcesOf(Operation *map, unsigned result) {
  SmallVector<Source, 2> sources;
  for (Value poly : map->getOperands())
    sources.push_back({poly, result});
  if (isKind(map, MapKind::DecodePair))
    sources.push_back({map->getOperand(0), result + resultsOf(map->getResult(0))});
  return sources;
}

Quantity define(Operation *op, Estimator &on) {
  if (auto embed = dyn_cast<ntt::EmbedOp>(op))
    return on.remainder(on.add(on.inputs()[0], -embed.getLowAttr().getInt()),
                        embed.getValue().getType().getRing().getQ());
  auto map = cast<ntt::MapOp>(op);
  std::vector<Quantity> in = on.inputs();
  Integer q = map.getType().getRing().getQ();
  Integer step = map.getParameter();
  Integer power = Integer::bit(std::min<uint64_t>(map.getParameter(), 31));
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
      // A difference of two steps marks an interval only if they are in order, and h may be 0.
      const Integer least = -half + 1;
      Quantity above = on.atLeast(value, least);
      return on.add(above, on.atLeast(value, std::max(least, half)), -1);
    };
    Quantity sumIsNear = isNear(on.add(u, v));
    return on.multiply(sumIsNear, isNear(on.add(u, v, -1)));
  }
  case MapKind::Nonzero:
    return on.atLeast(on.remainder(in[0], q), 1);
  case MapKind::Power2Round:
    return on.quotient(on.add(in[0], power / 2 - 1), power);
  case MapKind::HighBits:
    return on.remainder(on.quotient(on.add(in[0], step / 2 - 1), step), (q - 1) / step);
  case MapKind::Low:
    return on.remainder(in[0], power);
  case MapKind::Fit:
    return on.remainder(in[0], Integer::bit(std::bit_width(map.getParameter())));
  case MapKind::Mod: {
    // Where m divides q, each representative has the same remainder.
    Quantity centred = q % step == 0 ? in[0] : on.add(in[0], on.atLeast(in[0], q / 2 + 1), -q);
    return on.add(on.remainderLikeEarlier(on.add(centred, (step - 1) / 2), step),
                  -((step - 1) / 2));
  }
  case MapKind::UseHint: {
    // The low bits are positive in the upper half of a step, where the count of half steps is odd.
    Quantity halves = on.quotient(on.add(in[0], step / 2 - 1), step / 2);
    Quantity direction = on.add(on.multiply(on.remainder(halves, 2), 2), -1);
    Quantity change = on.multiply(on.atLeast(in[1], 1), direction);
    return on.remainder(on.add(on.quotient(halves, 2), change), (q - 1) / step);
  }
  }
  llvm_unreachable("every kind is handled");
}

Residue withoutSign(const Residue &value, Residues &residues) {
  return std::min(value, residues.subtract({}, value), std::less());
}

Residue applyMap(Operation *map, ArrayRef<MapOperand> operands, Residues &residues) {
  std::vector<Residue> arguments;
  for (const MapOperand &operand : operands)
    llvm::append_values(arguments,
                        isKind(map, MapKind::Nonzero) ? withoutSign(operand.residue, residues)
                                                      : operand.residue,
                        residues.constant(operand.isCanonical ? 1 : 0));
  return residues.apply(titleOf(map), keyOf(map), std::move(arguments));
}

} // namespace nttc::proof
