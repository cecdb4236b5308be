// RUN: nttc-opt %s --split-input-file --zq-expand --zq-prove-ranges | FileCheck %s

// q = 27 * 128 + 1. The parts are twice 1000 * 2^7 and 1000 * 2^15 modulo q, so the last step needs
// one shift and one product.
// CHECK-LABEL: @padded
// CHECK-DAG: zq.constant 182
// CHECK-DAG: zq.constant 5108
// CHECK: zq.shr %{{.*}}, 1 {
// CHECK-NEXT: zq.constant 27
// CHECK-NEXT: zq.mul
// CHECK-NOT: zq.mul
func.func @padded(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 65535>})
    attributes {zq.arithmetic = #zq.arithmetic<q = 3457, strategy = "split", width = 2>} {
  %y = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %w = zq.twiddle[] [1000]
  %t = zq.mul_twiddle %y, %w for <0, 65535>
  return
}

// -----
// q = 75 * 128 + 1 leaves no room for wider products, so the step multiplies by 1 / q modulo 256.
// CHECK-LABEL: @no_room
// CHECK: zq.constant 129
func.func @no_room(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 65535>})
    attributes {zq.arithmetic = #zq.arithmetic<q = 9601, strategy = "split", width = 2>} {
  %y = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %w = zq.twiddle[] [1000]
  %t = zq.mul_twiddle %y, %w for <0, 65535>
  return
}
