// The passes of the target "c".
include "mlir/Pass/PassBase.td"

def CPlan : Pass<"c-plan", "::mlir::func::FuncOp"> {
  let summary = "Give each kernel a plan whose loops a C compiler can vectorise";
  let description = [{ It leaves alone a kernel that has a plan, or has `nttc.as_on_avr`. }];
}

def CReduceByWords : Pass<"c-reduce-by-words", "::mlir::func::FuncOp"> {
  let summary = "Estimate each quotient with one product, where zq-expand would take one a byte";
}

def ZqToEmitC : Pass<"zq-to-emitc", "::mlir::ModuleOp"> {
  let summary = "Convert exact zq ops to EmitC, in the widths that their ranges need";
  let dependentDialects = ["::mlir::emitc::EmitCDialect"];
}

def CSplitLoops : Pass<"c-split-loops", "::mlir::ModuleOp"> {
  let summary = "Split each inner loop of EmitC into turns that fill whole vectors, and the rest";
}

def CWipeStack : Pass<"c-wipe-stack", "::mlir::ModuleOp"> {
  let summary = "Wrap each function that has `nttc.wipes` in one that zeroes the stack it used";
  let description = [{ It and all that it calls measure their own frames as they run. }];
}
