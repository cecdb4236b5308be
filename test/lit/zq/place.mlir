// RUN: nttc-opt %s --zq-place-reductions | FileCheck %s
!pair = !zq.buffer<2 x words 2>

// CHECK-LABEL: @room_to_spare
// CHECK-NOT: zq.reduce
// CHECK: zq.sub
// CHECK-NEXT: zq.constant 3329
// CHECK-NEXT: zq.add
// CHECK-NEXT: zq.store
func.func @room_to_spare(%a: !pair {zq.range = #zq.range<0, 3328>})
    attributes {zq.arithmetic = #zq.arithmetic<q = 3329, strategy = "split", width = 2>} {
  %x = zq.load %a[] * [] + 0 stage 0 : !pair
  %y = zq.load %a[] * [] + 1 stage 0 : !pair
  %d = zq.mod_sub %x, %y
  zq.store %d, %a[] * [] + 0 stage 1 max 65535 : !pair
  return
}

// One reduction of x serves both results; y is multiplied, and needs none.
// CHECK-LABEL: @butterfly
// CHECK: %[[X:.*]] = zq.load %arg0[] * [] + 0
// CHECK: zq.mul_twiddle {{.*}} for <0, 65535>
// CHECK-NEXT: zq.reduce %[[X]]
// CHECK-NOT: zq.reduce
// CHECK: return
func.func @butterfly(%a: !pair {zq.range = #zq.range<0, 65535>})
    attributes {zq.arithmetic = #zq.arithmetic<q = 7681, strategy = "split", width = 2>} {
  %x = zq.load %a[] * [] + 0 stage 0 : !pair
  %y = zq.load %a[] * [] + 1 stage 0 : !pair
  %w = zq.twiddle[] [1925]
  %t = zq.mul_twiddle %y, %w
  %s = zq.mod_add %x, %t
  %d = zq.mod_sub %x, %t
  zq.store %s, %a[] * [] + 0 stage 1 max 65535 : !pair
  zq.store %d, %a[] * [] + 1 stage 1 max 65535 : !pair
  return
}

// The sign of the difference is used at once, and not after the load.
// CHECK-LABEL: @fresh_borrow
// CHECK: %[[D:.*]] = zq.sub
// CHECK-NEXT: zq.reduce %[[D]]
// CHECK-NEXT: zq.load
func.func @fresh_borrow(%a: !pair {zq.range = #zq.range<0, 40960>})
    attributes {zq.arithmetic = #zq.arithmetic<q = 40961, strategy = "split", width = 2>} {
  %x = zq.load %a[] * [] + 0 stage 0 : !pair
  %y = zq.load %a[] * [] + 1 stage 0 : !pair
  %d = zq.mod_sub %x, %y
  %z = zq.load %a[] * [] + 0 stage 0 : !pair
  zq.store %d, %a[] * [] + 0 stage 1 max 65535 : !pair
  zq.store %z, %a[] * [] + 1 stage 1 max 65535 : !pair
  return
}

// CHECK-LABEL: @sum_of_products
// CHECK-NOT: zq.reduce
// CHECK: %[[Z:.*]] = zq.add
// CHECK-NEXT: zq.reduce_product %[[Z]]
func.func @sum_of_products(%a: !pair {zq.range = #zq.range<0, 7680>})
    attributes {zq.arithmetic = #zq.arithmetic<q = 7681, strategy = "lut", width = 2>} {
  %x = zq.load %a[] * [] + 0 stage 0 : !pair
  %y = zq.load %a[] * [] + 1 stage 0 : !pair
  %p = zq.mod_mul %x, %x
  %r = zq.mod_mul %y, %y
  %z = zq.mod_add %p, %r
  zq.store %z, %a[] * [] + 0 stage 1 max 7680 : !pair
  return
}
