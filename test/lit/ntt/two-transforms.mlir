// Lifting may use two transforms of one ring. They neither cancel nor share a sum.
// RUN: nttc-opt %s --ntt-simplify | FileCheck %s

#ring = #ntt.ring<n = 4, q = 17>
!c = !ntt.poly<#ring>
!ones = !ntt.poly<#ntt.transform<#ring, root = 2, layers = 2>>
!pairs = !ntt.poly<#ntt.transform<#ring, root = 4, layers = 1>>
!words = !zq.buffer<4 x words 2>

// CHECK-LABEL: @change
// CHECK: ntt.inverse
// CHECK: ntt.forward
func.func @change(%r: !words, %a: !words) {
  %0 = ntt.read %a : !words -> !ones
  %1 = ntt.inverse %0 : !ones -> !c
  %2 = ntt.forward %1 : !c -> !pairs
  ntt.write %2, %r max 16 : !pairs -> !words
  return
}

// CHECK-LABEL: @sum
// CHECK-COUNT-2: ntt.inverse
// CHECK: ntt.add
func.func @sum(%r: !words, %a: !words, %b: !words) {
  %0 = ntt.read %a : !words -> !ones
  %1 = ntt.read %b : !words -> !pairs
  %2 = ntt.inverse %0 : !ones -> !c
  %3 = ntt.inverse %1 : !pairs -> !c
  %4 = ntt.add %2, %3 : !c
  ntt.write %4, %r max 16 : !c -> !words
  return
}
