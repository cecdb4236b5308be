// A constant changes its ring at compile time.
#include "compiler/math/Modular.h"
#include "compiler/ntt/Passes.h"

using namespace mlir;

namespace nttc::ntt {

static LogicalResult embedConstant(EmbedOp embed, PatternRewriter &rewriter) {
  auto constant = embed.getValue().getDefiningOp<ConstantOp>();
  if (!constant)
    return failure();
  Int low = embed.window().lo;
  auto values = llvm::map_to_vector(constant.getValues(), [&](int64_t value) {
    return residue(low + residue(value - low, constant.getType().getRing().getQ()),
                   embed.getType().getRing().getQ());
  });
  rewriter.replaceOpWithNewOp<ConstantOp>(embed, embed.getType(), ArrayRef(values));
  return success();
}

static LogicalResult padConstant(ResizeOp resize, PatternRewriter &rewriter) {
  auto constant = resize.getValue().getDefiningOp<ConstantOp>();
  unsigned n = resize.getType().getRing().getN();
  if (!constant || resize.getCount() > n)
    return failure();
  auto values = llvm::to_vector(constant.getValues().take_front(resize.getCount()));
  values.resize(n);
  rewriter.replaceOpWithNewOp<ConstantOp>(resize, resize.getType(), ArrayRef(values));
  return success();
}

void addRingChangePatterns(RewritePatternSet &patterns) {
  patterns.add(embedConstant).add(padConstant);
}

} // namespace nttc::ntt
