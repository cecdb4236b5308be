// RUN: nttc-opt %s --ntt-simplify | FileCheck %s
#ring = #ntt.ring<n = 8, q = 17>
#transform = #ntt.transform<#ring, root = 3, layers = 3>
!c = !ntt.poly<#ring>
!t = !ntt.poly<#transform>

// CHECK-LABEL: @there_and_back
// CHECK-NEXT: return %arg0
func.func @there_and_back(%a: !c) -> !c {
  %0 = ntt.forward %a : !c -> !t
  %1 = ntt.inverse %0 : !t -> !c
  return %1 : !c
}

// CHECK-LABEL: @linear
// CHECK-NEXT: %[[D:.*]] = ntt.sub %arg0, %arg1
// CHECK-NEXT: ntt.forward %[[D]]
// CHECK-NEXT: return
func.func @linear(%a: !c, %b: !c) -> !t {
  %0 = ntt.forward %a : !c -> !t
  %1 = ntt.forward %b : !c -> !t
  %2 = ntt.sub %0, %1 : !t
  return %2 : !t
}

// CHECK-LABEL: @square
// CHECK-NEXT: %[[T:.*]] = ntt.forward
// CHECK-NEXT: ntt.mul %[[T]], %[[T]]
func.func @square(%a: !c) -> !t {
  %0 = ntt.forward %a : !c -> !t
  %1 = ntt.forward %a : !c -> !t
  %2 = ntt.mul %0, %1 : !t
  return %2 : !t
}
