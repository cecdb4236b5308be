#include "compiler/ntt/DirectProducts.h"
#include "compiler/ntt/Passes.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

using Rule = function_ref<bool(unsigned, Value)>;

/// A factor of more operands than this is written out.
constexpr unsigned kMostOperands = 16;

bool countOperands(Value poly, unsigned &sparse, unsigned &all) {
  Operation *op = poly.getDefiningOp();
  if (termsOf(poly) != 0 || isOne(poly)) {
    sparse += isOne(poly) ? 0 : 1;
    return ++all <= kMostOperands;
  }
  return isa<AddOp, SubOp, ScaleOp, ConvolveOp>(op) &&
         llvm::all_of(op->getOperands(),
                      [&](Value each) { return countOperands(each, sparse, all); });
}

/// Whether it is a sparse argument, or made of such and of 1 by sums, multiples and products.
bool isMadeOfTerms(Value poly) {
  unsigned sparse = 0;
  unsigned all = 0;
  return countOperands(poly, sparse, all) && sparse != 0;
}

/// One sparse argument after another multiplies `other`.
Value multiply(OpBuilder &builder, Location location, Value sparse, Value other) {
  Operation *op = sparse.getDefiningOp();
  if (isOne(sparse))
    return other;
  if (isa<AddOp, SubOp>(op)) {
    Value lhs = multiply(builder, location, op->getOperand(0), other);
    Value rhs = multiply(builder, location, op->getOperand(1), other);
    return isa<AddOp>(op) ? Value(AddOp::create(builder, location, lhs, rhs))
                          : SubOp::create(builder, location, lhs, rhs);
  }
  if (auto scale = sparse.getDefiningOp<ScaleOp>())
    return ScaleOp::create(builder, location, multiply(builder, location, scale.getValue(), other),
                           scale.getFactor());
  if (auto product = sparse.getDefiningOp<ConvolveOp>())
    return multiply(builder, location, product.getRhs(),
                    multiply(builder, location, product.getLhs(), other));
  return ConvolveOp::create(builder, location, sparse, other);
}

void rewriteProduct(Operation *product, Rule staysSparse) {
  Value sparse = coefficientsOf(product->getOperand(0));
  Value other = coefficientsOf(product->getOperand(1));
  if (!sparse || !other || (!isMadeOfTerms(sparse) && !isMadeOfTerms(other)))
    return;
  if (!isMadeOfTerms(sparse))
    std::swap(sparse, other);
  if (termsOf(sparse) != 0 && !isMadeOfTerms(other) && !staysSparse(termsOf(sparse), other)) {
    // On the right it is written out.
    if (isa<ConvolveOp>(product))
      product->setOperands({other, sparse});
    return;
  }
  OpBuilder builder(product);
  Value result = product->getResult(0);
  Value coefficients = multiply(builder, product->getLoc(), sparse, other);
  if (isa<ConvolveOp>(product))
    return result.replaceAllUsesWith(coefficients);
  for (Operation *user : result.getUsers())
    if (isa<InverseOp>(user))
      user->getResult(0).replaceAllUsesWith(coefficients);
  result.replaceAllUsesWith(
      ForwardOp::create(builder, product->getLoc(), result.getType(), coefficients));
}

void writeOut(ReadOp read) {
  OpBuilder builder(read->getNextNode());
  std::vector<int64_t> values(read.getType().getRing().getN());
  values.front() = 1;
  Value one = ConstantOp::create(builder, read.getLoc(), read.getType(), ArrayRef(values));
  Value coefficients = ConvolveOp::create(builder, read.getLoc(), read, one);
  read.getResult().replaceUsesWithIf(coefficients, [](OpOperand &use) {
    return !isa<ConvolveOp>(use.getOwner()) || use.getOperandNumber() != 0;
  });
}

} // namespace

Value coefficientsOf(Value factor) {
  if (!cast<PolyType>(factor.getType()).getTransform())
    return factor;
  auto forward = factor.getDefiningOp<ForwardOp>();
  return forward ? forward.getValue() : Value();
}

LogicalResult isolateSparseProducts(func::FuncOp function, Rule staysSparse) {
  auto sparse = llvm::filter_to_vector(function.getOps<ReadOp>(),
                                       [](ReadOp read) { return termsOf(read) != 0; });
  if (sparse.empty())
    return success();
  for (Operation &op : function.front())
    if (isa<MulOp, ConvolveOp>(op))
      rewriteProduct(&op, staysSparse);
  // Of two sparse arguments the longer is written out, as is any on the right.
  for (ConvolveOp product : function.getOps<ConvolveOp>())
    if (const unsigned terms = termsOf(product.getRhs());
        terms != 0 && terms < termsOf(product.getLhs()))
      product->setOperands({product.getRhs(), product.getLhs()});
  llvm::for_each(sparse, writeOut);
  return simplify(function);
}

} // namespace nttc::ntt
