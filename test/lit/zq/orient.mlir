// RUN: nttc-opt %s --zq-orient-twiddles | FileCheck %s

// 7680 is -1: the sum and the difference change places, and the multiplication goes.
// CHECK-LABEL: @minus_one
// CHECK-NEXT: %[[S:.*]] = zq.mod_sub %arg0, %arg1
// CHECK-NEXT: %[[D:.*]] = zq.mod_add %arg0, %arg1
// CHECK-NEXT: return %[[S]], %[[D]]
func.func @minus_one(%x: !zq.int, %y: !zq.int) -> (!zq.int, !zq.int)
    attributes {zq.arithmetic = #zq.arithmetic<q = 7681, strategy = "split", width = 2>} {
  %w = zq.twiddle[] [7680]
  %t = zq.mul_twiddle %y, %w
  %s = zq.mod_add %x, %t
  %d = zq.mod_sub %x, %t
  return %s, %d : !zq.int, !zq.int
}

// The stored parts of 7674 are 5889 and 2108; those of 7 are smaller in sum, and so is the product.
// CHECK-LABEL: @narrower
// CHECK-NEXT: zq.mod_sub %arg1, %arg0
// CHECK-NEXT: zq.twiddle[] [7]
func.func @narrower(%x: !zq.int, %y: !zq.int) -> !zq.int
    attributes {zq.arithmetic = #zq.arithmetic<q = 7681, strategy = "split", width = 2>} {
  %d = zq.mod_sub %x, %y
  %w = zq.twiddle[] [7674]
  %t = zq.mul_twiddle %d, %w
  return %t : !zq.int
}
