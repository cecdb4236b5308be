// RUN: nttc-opt %s --ntt-shape-products | FileCheck %s
#ring = #ntt.ring<n = 32, q = 7681>
#transform = #ntt.transform<#ring, root = 330, layers = 5>
!c = !ntt.poly<#ring>
!t = !ntt.poly<#transform>
!poly = !zq.buffer<32 x words 2>

// No caller sees these transforms, so they stop early and stay lazy. The product is divided by
// 256^3, which is 1912, and the inverse multiplies that back in.
// CHECK: #transform = {{.*}} layers = 3>
// CHECK: !blocks = !ntt.poly<#transform>
// CHECK-LABEL: @product
// CHECK-COUNT-2: ntt.forward {{.*}} max 65535 : !coefficients -> !blocks{{$}}
// CHECK-NEXT: %[[P:.*]] = ntt.mul
// CHECK-NEXT: %[[D:.*]] = ntt.scale %[[P]], 3724
// CHECK-NEXT: %[[I:.*]] = ntt.inverse %[[D]] max 15362
// CHECK-NEXT: ntt.scale %[[I]], 1912
func.func @product(%r: !poly, %a: !poly {zq.range = #zq.range<0, 7680>},
                   %b: !poly {zq.range = #zq.range<0, 7680>}) {
  %0 = ntt.read %a : !poly -> !c
  %1 = ntt.read %b : !poly -> !c
  %2 = ntt.forward %0 : !c -> !t
  %3 = ntt.forward %1 : !c -> !t
  %4 = ntt.mul %2, %3 : !t
  %5 = ntt.inverse %4 : !t -> !c
  ntt.write %5, %r max 7680 : !c -> !poly
  return
}

// The caller made one factor, so the transform must stay the ring's. The division is still free.
// CHECK-LABEL: @given
// CHECK: ntt.forward {{.*}} -> !blocks1
// CHECK: ntt.scale {{.*}}, 3724 : !blocks1
func.func @given(%r: !poly, %a: !poly {zq.range = #zq.range<0, 7680>},
                 %b: !poly {zq.range = #zq.range<0, 7680>}) {
  %0 = ntt.read %a : !poly -> !t
  %1 = ntt.read %b : !poly -> !c
  %2 = ntt.forward %1 : !c -> !t
  %3 = ntt.mul %0, %2 : !t
  %4 = ntt.inverse %3 : !t -> !c
  ntt.write %4, %r max 7680 : !c -> !poly
  return
}

// Without an inverse, nothing could take a factor out again.
// CHECK-LABEL: @blocks
// CHECK-NOT: ntt.scale
func.func @blocks(%r: !poly, %a: !poly, %b: !poly) {
  %0 = ntt.read %a : !poly -> !t
  %1 = ntt.read %b : !poly -> !t
  %2 = ntt.mul %0, %1 : !t
  ntt.write %2, %r max 7680 : !t -> !poly
  return
}
