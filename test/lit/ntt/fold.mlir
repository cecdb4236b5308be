// RUN: nttc-opt %s --ntt-fold-constants | FileCheck %s
#ring = #ntt.ring<n = 4, q = 17>
#transform = #ntt.transform<#ring, root = 2, layers = 2>
!c = !ntt.poly<#ring>
!t = !ntt.poly<#transform>
!poly = !zq.buffer<4 x words 2>

// 3x - 1 at the roots 2, 2^5, 2^3 and 2^7.
// CHECK-LABEL: @keyed
// CHECK-NEXT: ntt.constant {{.*}}5, 10, 6, 9
// CHECK-NEXT: ntt.read
// CHECK-NEXT: ntt.mul
func.func @keyed(%r: !poly, %a: !poly) {
  %x = ntt.constant [0, 1, 0, 0] : !c
  %one = ntt.constant [1, 0, 0, 0] : !c
  %0 = ntt.scale %x, 3 : !c
  %1 = ntt.sub %0, %one : !c
  %2 = ntt.forward %1 : !c -> !t
  %3 = ntt.read %a : !poly -> !t
  %4 = ntt.mul %3, %2 : !t
  ntt.write %4, %r max 16 : !t -> !poly
  return
}
