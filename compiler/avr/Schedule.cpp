#include "compiler/avr/Steps.h"

using namespace mlir;

namespace nttc::avr {

void schedule(func::FuncOp function) {
  removeDeadCode(function.front());
  for (FrameOp frame : llvm::make_early_inc_range(function.front().getOps<FrameOp>()))
    if (frame->use_empty())
      frame.erase();
}

} // namespace nttc::avr
