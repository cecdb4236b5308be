// RUN: nttc-opt %s --ntt-to-zq | FileCheck %s
#ring = #ntt.ring<n = 8, q = 17>
#transform = #ntt.transform<#ring, root = 3, layers = 3>
#natural = #ntt.ring<n = 8, q = 17>
#natural_ntt = #ntt.transform<#natural, root = 3, layers = 3, natural = true>
#blocks = #ntt.ring<n = 8, q = 17>
#blocks_ntt = #ntt.transform<#blocks, root = 2, layers = 2>
!poly = !zq.buffer<8 x words 2>
!packed = !zq.buffer<8 x bits 5>

// Two layers share four loads. The last layer has a twiddle for each block: 3^1, 3^5, 3^3, 3^7.
// CHECK-LABEL: @merged
// CHECK: zq.sweep "layers 1 to 2" butterflies 8
// CHECK-COUNT-4: zq.load {{.*}} stage 0
// CHECK-COUNT-4: zq.store {{.*}} stage 1 max 65535
// CHECK: zq.sweep "layer 3"
// CHECK: zq.twiddle[%{{.*}}] [3, 5, 10, 11]
// CHECK-COUNT-2: zq.store {{.*}} stage 2 max 16
func.func @merged(%a: !poly) attributes {ntt.plan = [#ntt.sweep<layers = 2, twiddles = streamed>, #ntt.sweep<layers = 1, twiddles = streamed>]} {
  %0 = ntt.read %a : !poly -> <#ring>
  %1 = ntt.forward %0 : <#ring> -> <#transform>
  ntt.write %1, %a max 16 : <#transform> -> !poly
  return
}

// Inlined blocks have constant twiddles, and unrolled columns need no loop.
// CHECK-LABEL: @inlined
// CHECK: zq.sweep "layer 2"
// CHECK-NOT: scf.for
// CHECK-COUNT-2: zq.twiddle[] [9]
// CHECK-COUNT-2: zq.twiddle[] [15]
// CHECK: zq.sweep "layer 3"
func.func @inlined(%a: !poly) attributes {
    ntt.plan = [#ntt.sweep<layers = 1, twiddles = streamed>, #ntt.sweep<layers = 1, twiddles = inlined, unroll = 2>, #ntt.sweep<layers = 1, twiddles = streamed>]} {
  %0 = ntt.read %a : !poly -> <#ring>
  %1 = ntt.forward %0 : <#ring> -> <#transform>
  ntt.write %1, %a max 16 : <#transform> -> !poly
  return
}

// Twelve butterflies and one more multiplication scale all eight results by 1/8 = 15.
// CHECK-LABEL: @scaled
// CHECK-COUNT-8: zq.mul_twiddle
// CHECK: zq.twiddle[] [15]
// CHECK-COUNT-5: zq.mul_twiddle
// CHECK-NOT: zq.mul_twiddle
func.func @scaled(%a: !poly) attributes {ntt.plan = [#ntt.sweep<layers = 3, twiddles = streamed>]} {
  %0 = ntt.read %a : !poly -> <#transform>
  %1 = ntt.inverse %0 : <#transform> -> <#ring>
  ntt.write %1, %a max 16 : <#ring> -> !poly
  return
}

// A small input is made one unsigned byte before its first twiddle.
// CHECK-LABEL: @narrow
// CHECK: %[[Y:.*]] = zq.routine "make a small value unsigned" {{.*}} for <-3, 3>
// CHECK: zq.mul_twiddle %[[Y]]
func.func @narrow(%r: !poly, %e: !zq.buffer<8 x signed 1> {zq.range = #zq.range<-3, 3>}) {
  %0 = ntt.read %e : !zq.buffer<8 x signed 1> -> <#ring>
  %1 = ntt.forward %0 : <#ring> -> <#transform>
  ntt.write %1, %r max 16 : <#transform> -> !poly
  return
}

// CHECK-LABEL: @packed_natural
// CHECK: zq.copy 8 stage 0 {{.*}} <8 x bits 5>, <8 x words 2>
// CHECK: zq.store {{.*}} stage [[LAST:[0-9]+]] max 16
// CHECK: zq.copy 8 stage [[LAST]] {{.*}} <8 x words 2>, <8 x bits 5>
// CHECK: zq.sweep "exchange index bits 0 and 2"
func.func @packed_natural(%a: !packed) {
  %0 = ntt.read %a : !packed -> <#natural>
  %1 = ntt.forward %0 : <#natural> -> <#natural_ntt>
  ntt.write %1, %a max 16 : <#natural_ntt> -> !packed
  return
}

// Of 16 values, four stay where they are.
// CHECK-LABEL: @two_exchanges
// CHECK: zq.sweep "exchange index bits 0 and 3, 1 and 2"
// CHECK-COUNT-12: zq.store
// CHECK-NOT: zq.store
#longer = #ntt.ring<n = 16, q = 97>
#longer_ntt = #ntt.transform<#longer, root = 19, layers = 4, natural = true>
func.func @two_exchanges(%a: !zq.buffer<16 x words 2>) {
  %0 = ntt.read %a : !zq.buffer<16 x words 2> -> <#longer>
  %1 = ntt.forward %0 : <#longer> -> <#longer_ntt>
  ntt.write %1, %a max 96 : <#longer_ntt> -> !zq.buffer<16 x words 2>
  return
}

// CHECK-LABEL: @block_product
// CHECK: zq.twiddle[%{{.*}}] [2, 15, 8, 9]
// CHECK-NEXT: zq.mul_twiddle
// CHECK-COUNT-3: zq.mod_mul
// CHECK-NOT: zq.mul_twiddle
func.func @block_product(%r: !poly, %a: !poly, %b: !poly) {
  %0 = ntt.read %a : !poly -> <#blocks_ntt>
  %1 = ntt.read %b : !poly -> <#blocks_ntt>
  %2 = ntt.mul %0, %1 : <#blocks_ntt>
  ntt.write %2, %r max 16 : <#blocks_ntt> -> !poly
  return
}

// CHECK-LABEL: @constant_factor
// CHECK: zq.twiddle[%{{.*}}] [1, 2, 3, 4, 5, 6, 7, 8]
// CHECK-NEXT: zq.mul_twiddle
func.func @constant_factor(%r: !poly, %a: !poly) {
  %0 = ntt.read %a : !poly -> <#transform>
  %1 = ntt.constant [1, 2, 3, 4, 5, 6, 7, 8] : <#transform>
  %2 = ntt.mul %1, %0 : <#transform>
  ntt.write %2, %r max 16 : <#transform> -> !poly
  return
}
