#include "compiler/proof/calls/Factors.h"

#include "compiler/proof/Remembered.h"

using namespace mlir;

namespace nttc::proof {

Residue wrappedOf(const Residue &element, ntt::PolyType type, Rings &rings) {
  const ntt::TransformAttr transform = type.getTransform();
  return rings.of(type).multiply(element, transform ? Residue::atom(transform.blockSize())
                                                    : rings.of(type).unknown("x^b"));
}

Residue storedOf(const Residue &factor, ntt::StoredFactor form, unsigned number, ntt::PolyType type,
                 Rings &rings) {
  const Residue multiple = rings.of(type).scale(factor, form.multiplier % rings.of(type).q);
  return number == 0 ? multiple : wrappedOf(multiple, type, rings);
}

LogicalResult checkFactors(func::FuncOp before, func::FuncOp after) {
  if (before.getNumArguments() != after.getNumArguments())
    return checkSameArguments(before, after);
  OwningOpRef<func::FuncOp> retyped = before.clone();
  for (BlockArgument argument : retyped->getArguments()) {
    const unsigned number = argument.getArgNumber();
    const auto form = ntt::StoredFactor::of(after, number);
    const auto earlier = ntt::StoredFactor::of(before, number);
    auto name = before.getArgAttrOfType<StringAttr>(number, ntt::kPreparedAttr);
    auto maker = name ? SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(after, name) : nullptr;
    const bool isMade = maker && maker.getNumArguments() != 0;
    if (form != (isMade ? ntt::StoredFactor::of(maker, 0) : earlier) ||
        (form != earlier && earlier != ntt::StoredFactor()))
      return refuse(after) << "arg" << number << " is a factor in another form than its maker's";
    if (auto type = dyn_cast<zq::BufferType>(argument.getType()); type && form != earlier)
      argument.setType(zq::BufferType::get(type.getContext(), type.getCount(), type.getFormat(),
                                           type.getSize(), type.getTimes() * form.buffers));
  }
  return checkSameArguments(*retyped, after);
}

} // namespace nttc::proof
