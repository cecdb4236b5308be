#include "compiler/ntt/ProductKernels.h"

#include "compiler/math/Modular.h"
#include "compiler/ntt/Steps.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

bool suits(zq::BufferType type, ConvolveOp product) {
  return isAddressable(type) || takesBits(product);
}

bool followsProduct(Value value, ConvolveOp product) {
  Operation *op = value.getDefiningOp();
  if (auto read = dyn_cast<ReadOp>(op))
    return suits(read.getBuffer().getType(), product) && termsOf(read) == 0;
  return op == product ||
         (canFollowProduct(op) && llvm::all_of(op->getOperands(), [&](Value operand) {
            return followsProduct(operand, product);
          }));
}

} // namespace

std::optional<Int> numberInEach(Value poly) {
  auto constant = poly.getDefiningOp<ConstantOp>();
  if (!constant || !llvm::all_equal(constant.getValues()))
    return std::nullopt;
  return centred(constant.getValues().front(), constant.getType().getRing().getQ());
}

bool takesBits(ConvolveOp product) { return product.isSparse() && isOne(product.getRhs()); }

Factor Factor::of(Value poly) {
  Operation *op = poly.getDefiningOp();
  for (unsigned side = 0; isa<AddOp, SubOp>(op) && side < 2; ++side) {
    const std::optional<Int> number = numberInEach(op->getOperand(side));
    Factor factor = number ? of(op->getOperand(1 - side)) : Factor{poly};
    if (!factor.stored.getDefiningOp<ReadOp>())
      continue;
    if (isa<SubOp>(op) && side == 0)
      return {factor.stored, !factor.isNegated, *number - factor.offset};
    factor.offset += isa<SubOp>(op) ? -*number : *number;
    return factor;
  }
  return {poly};
}

Interval Factor::range() const {
  auto read = stored.getDefiningOp<ReadOp>();
  if (!read)
    return {0, cast<PolyType>(stored.getType()).getRing().getQ() - 1};
  const Interval held = argumentRange(read->getParentOfType<func::FuncOp>(),
                                      cast<BlockArgument>(read.getBuffer()).getArgNumber());
  return isNegated ? Interval::of(offset) - held : Interval::of(offset) + held;
}

bool canFollowProduct(Operation *op) {
  auto map = dyn_cast<MapOp>(op);
  return map ? map.getKind() != MapKind::DecodePair : isa<ConstantOp, AddOp, SubOp, ScaleOp>(op);
}

bool isProductKernel(WriteOp write) {
  auto products = write->getBlock()->getOps<ConvolveOp>();
  if (!llvm::hasSingleElement(products))
    return false;
  ConvolveOp product = *products.begin();
  auto isRead = [](Value factor) {
    return Factor::of(factor).stored.getDefiningOp<ReadOp>() &&
           termsOf(Factor::of(factor).stored) == 0;
  };
  const bool hasFactors = product.isSparse() ? isRead(product.getRhs()) || isOne(product.getRhs())
                                             : llvm::all_of(product->getOperands(), isRead);
  return hasFactors && !product->use_empty() && suits(write.getBuffer().getType(), product) &&
         followsProduct(write.getValue(), product);
}

} // namespace nttc::ntt
