// RUN: nttc-opt %s --zq-expand --zq-prove-ranges | FileCheck %s

// One estimate from the top byte may overshoot by q, so one masked addition finishes.
// CHECK-LABEL: @canonical
// CHECK: zq.routine "subtract an estimated multiple of q" {{.*}}by_top_byte, zq.range = #zq.range<-3080, 7423>
// CHECK: zq.routine "correct under a mask" {{.*}} #zq.range<0, 7680>
// CHECK-NEXT: ^bb0
// CHECK-NEXT: zq.lift
// CHECK-NEXT: zq.yield
func.func @canonical(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 65535>})
    attributes {zq.arithmetic = #zq.arithmetic<q = 7681, strategy = "split", width = 2>} {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %r = zq.reduce %x max 7680 for <0, 65535>
  return
}

// 2^24 is 16382 modulo this q, so the top byte folds in with two byte products.
// CHECK-LABEL: @folded
// CHECK: zq.constant 16382
// CHECK-NOT: zq.lift
func.func @folded(%a: !zq.buffer<1 x words 4> {zq.range = #zq.range<0, 4294967295>})
    attributes {zq.arithmetic = #zq.arithmetic<q = 8380417, strategy = "split", width = 4>} {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 4>
  %r = zq.reduce %x max 33554431 for <0, 4294967295>
  return
}
