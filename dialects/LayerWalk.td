// What `zq.layers` and `avr.layers` have in common. LayerWalk.h gives the attributes their meaning.
#ifndef NTTC_LAYER_WALK_TD
#define NTTC_LAYER_WALK_TD

include "mlir/IR/OpBase.td"

defvar LayerWalkAttrs = (ins I32Attr:$layers, I32Attr:$blocks, I32Attr:$columns, UnitAttr:$merges,
                             UnitAttr:$restarts);

defvar LayerWalkFormat = [{
  $layers `from` $blocks `x` $columns (`merges` $merges^)? (`restarts` $restarts^)?
}];

defvar LayerWalkMethods = [{
  ::nttc::LayerWalk getWalk() {
    return {getLayers(), getBlocks(), getColumns(), getMerges(), getRestarts()};
  }
  ::mlir::Value getIndex(::nttc::LayerWalk::Index index) { return getBody()->getArgument(index); }
  /// Gives a new op its body.
  void addBody() {
    ::mlir::Block &body = getRegion().emplaceBlock();
    while (body.getNumArguments() < ::nttc::LayerWalk::IndexCount)
      body.addArgument(::mlir::IndexType::get(getContext()), getLoc());
  }
  ::mlir::LogicalResult verifyWalk() {
    if (!getWalk().isValid())
      return emitOpError("has no layers, or blocks that its layers cannot halve or join");
    if (getBody()->getNumArguments() != ::nttc::LayerWalk::IndexCount ||
        !::llvm::all_of(getBody()->getArgumentTypes(), ::llvm::IsaPred<::mlir::IndexType>))
      return emitOpError("needs a body with three indices");
    return ::mlir::success();
  }
}];

#endif
