#include "compiler/ntt/Products.h"

#include "compiler/math/Modular.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

TransformAttr basisOf(Value value) {
  auto type = dyn_cast<PolyType>(value.getType());
  return type ? type.getTransform() : nullptr;
}

bool takesTransform(Value value) {
  Operation *op = value.getDefiningOp();
  return isa<ForwardOp>(op) ||
         (!isa<ReadOp>(op) && llvm::any_of(op->getOperands(), takesTransform));
}

/// Scales the sums of products in an expression by 1 / 256^k.
class Divider {
public:
  Divider(InverseOp inverse, unsigned divisions)
      : builder(inverse), q(inverse.getType().getRing().getQ()),
        radix(residue(powerOfTwo(8 * divisions), q)) {}

  /// What the last result is short of.
  int64_t factor = 1;

  /// In a product of products, each is divided.
  Value divideAll(Value value) {
    auto product = value.getDefiningOp<MulOp>();
    if (product && value.hasOneUse() && product->getNumOperands() == 2)
      for (OpOperand &operand : product->getOpOperands())
        if (operand.get().hasOneUse() && hasProductTerm(operand.get())) {
          OpBuilder::InsertionGuard guard(builder);
          builder.setInsertionPoint(product);
          operand.set(divideAll(operand.get()));
        }
    factor = mulMod(factor, radix, q);
    return divide(value);
  }

private:
  /// Products that wait for transforms are summed in memory, so each is divided by itself.
  Value divide(Value value) {
    Operation *op = value.getDefiningOp();
    if (!isa<AddOp, SubOp>(op) || !value.hasOneUse() || !takesTransform(value) ||
        !llvm::all_of(op->getOperands(), hasProductTerm))
      return ScaleOp::create(builder, value.getLoc(), value, invMod(radix, q));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(op);
    for (OpOperand &operand : op->getOpOperands())
      operand.set(divide(operand.get()));
    return value;
  }

  OpBuilder builder;
  int64_t q;
  int64_t radix;
};

void leaveFactorIn(InverseOp inverse, unsigned divisions) {
  Divider divider(inverse, divisions);
  inverse.getValueMutable().set(divider.divideAll(inverse.getValue()));
  int64_t factor = divider.factor;
  Value scaled = inverse;
  if (inverse->hasOneUse())
    if (auto scale = dyn_cast<ScaleOp>(*inverse->user_begin())) {
      int64_t q = inverse.getType().getRing().getQ();
      return scale.setFactor(mulMod(factor, residue(scale.getFactor(), q), q));
    }
  OpBuilder builder(inverse->getContext());
  builder.setInsertionPointAfter(inverse);
  auto scale = ScaleOp::create(builder, inverse.getLoc(), scaled, factor);
  scaled.replaceAllUsesExcept(scale, scale);
}

} // namespace

SmallVector<TransformAttr> productBases(func::FuncOp function) {
  SetVector<TransformAttr> bases;
  for (InverseOp inverse : function.getOps<InverseOp>())
    if (TransformAttr basis = basisOf(inverse.getValue());
        llvm::any_of(function.getOps<MulOp>(), [&](MulOp op) { return basisOf(op) == basis; }))
      bases.insert(basis);
  return bases.takeVector();
}

bool isPrivate(func::FuncOp function, TransformAttr basis) {
  auto isInBasis = [&](Value value) { return basisOf(value) == basis; };
  return llvm::all_of(function.front(), [&](Operation &op) {
    return isa<ForwardOp, InverseOp, AddOp, SubOp, MulOp, ScaleOp>(op) ||
           (llvm::none_of(op.getOperands(), isInBasis) &&
            llvm::none_of(op.getResults(), isInBasis));
  });
}

void shapeProducts(func::FuncOp function, TransformAttr basis, const ProductShape &shape) {
  for (InverseOp inverse : llvm::to_vector(function.getOps<InverseOp>())) {
    if (basisOf(inverse.getValue()) != basis || !hasProductTerm(inverse.getValue()))
      continue;
    if (shape.divisions != 0)
      leaveFactorIn(inverse, shape.divisions);
    if (shape.productMax != 0)
      inverse.setMax(shape.productMax);
  }
  for (Operation &op : function.front().without_terminator()) {
    if (op.getNumResults() != 1 || basisOf(op.getResult(0)) != basis)
      continue;
    op.getResult(0).setType(PolyType::get(function.getContext(), shape.basis));
    if (auto forward = dyn_cast<ForwardOp>(op); forward && shape.factorMax != 0)
      forward.setMax(shape.factorMax);
  }
}

} // namespace nttc::ntt
