// RUN: nttc-opt %s --ntt-to-zq | nttc-opt | FileCheck %s
// RUN: nttc-opt %s --nttc-lower --avr-emit -o /dev/null | FileCheck %s --check-prefix=ASM
#ring = #ntt.ring<n = 8, q = 17>
#transform = #ntt.transform<#ring, root = 3, layers = 3>
#cyclic = #ntt.ring<n = 8, q = 17, wrap = cyclic>
#cyclic_ntt = #ntt.transform<#cyclic, root = 9, layers = 3>
#looped = #ntt.sweep<layers = 3, twiddles = looped>
#canonical = #zq.range<0, 16>
!poly = !zq.buffer<8 x words 2>

// One butterfly, and a sweep that reduces. The twiddles are 3^4; 3^2, 3^6; 3^1, 3^5, 3^3, 3^7.
// CHECK-LABEL: @forward
// CHECK: zq.layers 3 from 1 x 4 on %arg0 stage 1 max 255
// CHECK: zq.twiddle[%{{.*}}] [13, 9, 15, 3, 5, 10, 11]
// CHECK-COUNT-1: zq.mul_twiddle
// CHECK-NOT: zq.mul_twiddle
// CHECK: zq.sweep "reduce"
// CHECK: zq.store {{.*}} stage 2 max 16
// ASM-LABEL: forward:
// ASM: lo8([[TABLE:forward_table1]])
// ASM: // 3 turns in the whole call
// ASM: // 7 turns in the whole call
// ASM: lpm
// ASM: // 12 turns of {{[0-9]+}} cycles in the whole call
func.func @forward(%a: !poly {zq.range = #canonical}) attributes {ntt.plan = [#looped]} {
  %0 = ntt.read %a : !poly -> <#ring>
  %1 = ntt.forward %0 : <#ring> -> <#transform>
  ntt.write %1, %a max 16 : <#transform> -> !poly
  return
}

// The same table, from its end. 1/8 is 15.
// CHECK-LABEL: @inverse
// CHECK: zq.layers 3 from 4 x 1 merges on %arg0 stage 1 max 33
// CHECK: zq.twiddle[%{{.*}}] [13, 9, 15, 3, 5, 10, 11]
// CHECK: zq.sweep "scale"
// CHECK: zq.twiddle[] [15]
// ASM-LABEL: inverse:
// ASM: lo8([[TABLE]]+6)
func.func @inverse(%a: !poly {zq.range = #canonical}) attributes {ntt.plan = [#looped]} {
  %0 = ntt.read %a : !poly -> <#transform>
  %1 = ntt.inverse %0 : <#transform> -> <#ring>
  ntt.write %1, %a max 16 : <#ring> -> !poly
  return
}

// Each layer's twiddles begin with those of the one before. A lazy result needs no further sweep.
// CHECK-LABEL: @cyclic
// CHECK: zq.layers 3 from 1 x 4 restarts on %arg0 stage 1 max 100
// CHECK: zq.twiddle[%{{.*}}] [1, 13, 9, 15]
// CHECK-NOT: zq.sweep
func.func @cyclic(%a: !poly {zq.range = #canonical}) attributes {ntt.plan = [#looped]} {
  %0 = ntt.read %a : !poly -> <#cyclic>
  %1 = ntt.forward %0 : <#cyclic> -> <#cyclic_ntt>
  ntt.write %1, %a max 100 : <#cyclic_ntt> -> !poly
  return
}

// A sweep before the loop keeps to the loop's bound.
// CHECK-LABEL: @mixed
// CHECK: zq.store {{.*}} stage 1 max 255
// CHECK: zq.layers 2 from 2 x 2 on %arg0 stage 2 max 255
// CHECK: zq.twiddle[%{{.*}}] [9, 15, 3, 5, 10, 11]
func.func @mixed(%a: !poly {zq.range = #canonical}) attributes {
    ntt.plan = [#ntt.sweep<layers = 1, twiddles = streamed>, #ntt.sweep<layers = 2, twiddles = looped>]} {
  %0 = ntt.read %a : !poly -> <#ring>
  %1 = ntt.forward %0 : <#ring> -> <#transform>
  ntt.write %1, %a max 16 : <#transform> -> !poly
  return
}
