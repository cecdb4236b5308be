// RUN: nttc-opt %s --ntt-to-zq | FileCheck %s
#ring = #ntt.ring<n = 4, q = 17>
#transform = #ntt.transform<#ring, root = 4, layers = 1>
!t = !ntt.poly<#transform>
!poly = !zq.buffer<4 x words 2>
!row = !zq.buffer<4 x words 2, 2 times>

// The terms that wrap are summed over both products, and take the block's constant once.
// CHECK-LABEL: @dot
// CHECK-NOT: zq.mul_twiddle
// CHECK: zq.mod_divide
// CHECK-NOT: zq.mod_divide
// CHECK-NOT: zq.mul_twiddle
// CHECK: return
func.func @dot(%r: !poly, %a: !row, %b: !row)
    attributes {ntt.plan = #ntt.pointwise<unroll = 1, sums = true>} {
  %0 = ntt.read %a[0] : !row -> !t
  %1 = ntt.read %a[1] : !row -> !t
  %2 = ntt.read %b[0] : !row -> !t
  %3 = ntt.read %b[1] : !row -> !t
  %4 = ntt.mul %0, %2 : !t
  %5 = ntt.mul %1, %3 : !t
  %6 = ntt.add %4, %5 : !t
  ntt.write %6, %r max 16 : !t -> !poly
  return
}

// A constant is stored a second time as it wraps: 5 * 4 and 7 * -4.
// CHECK-LABEL: @constant
// CHECK-NOT: zq.mul_twiddle
// CHECK: [3, 6]
// CHECK-NOT: zq.mul_twiddle
// CHECK: return
func.func @constant(%r: !poly, %a: !poly) {
  %0 = ntt.read %a : !poly -> !t
  %1 = ntt.constant [1, 5, 2, 7] : !t
  %2 = ntt.mul %1, %0 : !t
  ntt.write %2, %r max 16 : !t -> !poly
  return
}

// A prepared factor brings those values along.
// CHECK-LABEL: @prepared
// CHECK-NOT: zq.mul_twiddle
func.func @prepared(%r: !poly, %a: !poly, %s: !row) {
  %0 = ntt.read %a : !poly -> !t
  %1 = ntt.read %s[0] : !row -> !t
  %2 = ntt.read %s[1] : !row -> !t
  %3 = ntt.mul %0, %1 wrapped %2 : !t
  ntt.write %3, %r max 16 : !t -> !poly
  return
}
