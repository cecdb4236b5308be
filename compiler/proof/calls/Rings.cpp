#include "compiler/proof/calls/Rings.h"

#include "compiler/proof/Remembered.h"
#include "compiler/proof/kernels/Fold.h"

using namespace mlir;

namespace nttc::proof {

Residues &Rings::of(ntt::RingAttr ring) {
  return rings.try_emplace(ring.getAsOpaquePointer(), ring.getQ(), ring.getN()).first->second;
}

const Blocks *Rings::blocksOf(ntt::TransformAttr transform) {
  auto [entry, isNew] = transforms.try_emplace(transform.getAsOpaquePointer());
  if (isNew)
    entry->second = Blocks::of(transform);
  return entry->second ? &*entry->second : nullptr;
}

Residue Rings::argument(unsigned number, unsigned element, ntt::PolyType type) {
  std::string name = "arg" + std::to_string(number);
  if (element != 0)
    name += "[" + std::to_string(element) + "]";
  StringAttr key = StringAttr::get(type.getContext(), name);
  return of(type).apply(name, {type.getAsOpaquePointer(), key.getAsOpaquePointer()}, {});
}

Residue Rings::constant(ntt::ConstantOp op) {
  auto [entry, isNew] = constants.try_emplace({op.getValuesAttr(), op.getType()});
  if (!isNew)
    return entry->second;
  ntt::TransformAttr transform = op.getType().getTransform();
  const Blocks *blocks = transform ? blocksOf(transform) : nullptr;
  Residues &ring = of(op.getType());
  std::vector<uint32_t> values;
  for (int64_t value : op.getValues())
    values.push_back(ring.constant(value).constant);
  std::vector<uint32_t> coefficients = values;
  for (unsigned degree = 0; blocks && degree < blocks->count; ++degree) {
    std::vector<uint32_t> row = blocks->inverseRow(degree);
    for (unsigned position = 0; position < blocks->size; ++position) {
      Int sum = 0;
      for (auto [block, factor] : llvm::enumerate(row))
        sum += uint64_t{values[block * blocks->size + position]} * factor;
      coefficients[degree * blocks->size + position] = sum % ring.q;
    }
  }
  return entry->second = fromCoefficients(op.getType().getRing(), coefficients);
}

Residue Rings::moved(Operation *op, const Residue &element) {
  ntt::RingAttr from = cast<ntt::PolyType>(op->getOperand(0).getType()).getRing();
  ntt::RingAttr to = cast<ntt::PolyType>(op->getResult(0).getType()).getRing();
  if (!element.terms().empty() && element.terms().back().atom >= from.getN())
    return of(to).apply(op->getName().stripDialect(), keyOf(op), {element});
  std::vector<Residue> values(from.getN());
  values[0].constant = element.constant;
  for (auto [degree, factor] : element.terms())
    values[degree].constant = factor;
  if (auto embed = dyn_cast<ntt::EmbedOp>(op)) {
    Integer low = embed.getLowAttr().getInt();
    for (Residue &value : values)
      value = of(to).constant((Integer(value.constant) - low) % from.getQ() + low);
  } else {
    values.resize(cast<ntt::ResizeOp>(op).getCount());
    values = fold(std::move(values), to, of(to));
  }
  return fromCoefficients(to, llvm::map_to_vector(values, std::mem_fn(&Residue::constant)));
}

Residue Rings::fromCoefficients(ntt::RingAttr ring, ArrayRef<uint32_t> coefficients) {
  std::vector<Residue> powers{{1}};
  while (powers.size() < coefficients.size())
    powers.push_back(Residue::atom(powers.size()));
  return of(ring).combine(coefficients, powers);
}

std::string Rings::difference(ntt::PolyType type, const Residue &found, const Residue &wanted) {
  return of(type).difference(found, wanted,
                             [](uint32_t degree) { return "x^" + std::to_string(degree); });
}

} // namespace nttc::proof
