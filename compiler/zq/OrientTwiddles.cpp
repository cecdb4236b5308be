#include "compiler/zq/Passes.h"

using namespace mlir;

namespace nttc::zq {
namespace {

/// Negates a product for free: x + t and x - t change places, or (x - y) w becomes (y - x) w.
bool absorbNegation(MulTwiddleOp product) {
  if (auto difference = product.getValue().getDefiningOp<ModSubOp>();
      difference && difference->hasOneUse()) {
    difference->setOperands({difference.getRhs(), difference.getLhs()});
    return true;
  }
  auto isSecondTerm = [](OpOperand &use) {
    return isa<ModAddOp, ModSubOp>(use.getOwner()) && use.getOperandNumber() == 1;
  };
  if (!llvm::all_of(product->getUses(), isSecondTerm))
    return false;
  for (Operation *user : llvm::to_vector(product->getUsers())) {
    OpBuilder builder(user);
    StringRef opposite =
        isa<ModAddOp>(user) ? ModSubOp::getOperationName() : ModAddOp::getOperationName();
    user->replaceAllUsesWith(builder.create(user->getLoc(), builder.getStringAttr(opposite),
                                            user->getOperands(), user->getResultTypes(),
                                            user->getAttrs()));
    user->erase();
  }
  return true;
}

} // namespace

void orientTwiddles(func::FuncOp function, Toolkit toolkit) {
  SmallVector<MulTwiddleOp> products;
  function.walk([&](MulTwiddleOp product) { products.push_back(product); });
  Builder builder(function);
  Interval operand{0, std::min(toolkit.capacity, toolkit.multiplier.operandMax())};
  auto width = [&](int64_t factor) {
    Interval range =
        toolkit.multiplier.multiplyBounds(builder.getDenseI64ArrayAttr(factor), operand);
    return factor == 1 ? 0 : range.hi - range.lo;
  };
  for (MulTwiddleOp product : products) {
    auto twiddle = product.getTwiddle().getDefiningOp<TwiddleOp>();
    if (!twiddle || !twiddle.getIndices().empty() || !twiddle->hasOneUse())
      continue;
    int64_t factor = twiddle.getValues().front();
    int64_t negated = residue(-factor, toolkit.recipes.q);
    if (width(negated) < width(factor) && absorbNegation(product))
      twiddle.setValues(negated);
    if (twiddle.getValues().front() == 1) {
      product.replaceAllUsesWith(product.getValue());
      product.erase();
      twiddle.erase();
    }
  }
}

} // namespace nttc::zq
