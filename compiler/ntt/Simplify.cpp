#include "compiler/ntt/Passes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

template <typename Outer, typename Inner>
LogicalResult cancel(Outer outer, PatternRewriter &rewriter) {
  auto inner = outer.getValue().template getDefiningOp<Inner>();
  // Lifting may give two products in one ring different transforms.
  if (!inner || inner.getValue().getType() != outer.getType())
    return failure();
  rewriter.replaceOp(outer, inner.getValue());
  return success();
}

/// T(a) + T(b) is T(a + b), which saves a transform unless something else needs T(a) or T(b).
template <typename Sum, typename Transform>
LogicalResult shareTransform(Sum sum, PatternRewriter &rewriter) {
  auto lhs = sum.getLhs().template getDefiningOp<Transform>();
  auto rhs = sum.getRhs().template getDefiningOp<Transform>();
  if (!lhs || !rhs || !lhs->hasOneUse() || !rhs->hasOneUse() ||
      lhs.getValue().getType() != rhs.getValue().getType())
    return failure();
  Value inner = Sum::create(rewriter, sum.getLoc(), lhs.getValue(), rhs.getValue());
  rewriter.replaceOpWithNewOp<Transform>(sum, sum.getType(), inner);
  return success();
}

} // namespace

LogicalResult simplify(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  DominanceInfo dominance(function);
  eliminateCommonSubExpressions(rewriter, dominance, function);
  RewritePatternSet patterns(function.getContext());
  patterns.add(cancel<ForwardOp, InverseOp>).add(cancel<InverseOp, ForwardOp>);
  patterns.add(shareTransform<AddOp, ForwardOp>).add(shareTransform<SubOp, ForwardOp>);
  patterns.add(shareTransform<AddOp, InverseOp>).add(shareTransform<SubOp, InverseOp>);
  addRingChangePatterns(patterns);
  // Each rewrite removes an op, so the driver needs no limit.
  return applyPatternsGreedily(
      function, std::move(patterns),
      GreedyRewriteConfig().setMaxIterations(GreedyRewriteConfig::kNoLimit));
}

} // namespace nttc::ntt
