// RUN: nttc-opt %s --split-input-file --verify-diagnostics --ntt-to-zq | FileCheck %s
// RUN: nttc-opt %s --split-input-file --verify-diagnostics --nttc-lower -o /dev/null

// x^6 + 1 splits three ways with t = 4 and t^2 = 3. The third product is by the cube root 3.
// CHECK-LABEL: @three
// CHECK: zq.sweep "layer 1" butterflies 6
// CHECK: scf.for
// CHECK: zq.twiddle[] [4]
// CHECK-COUNT-2: zq.twiddle[] [3]
// CHECK-NOT: zq.twiddle
// CHECK-COUNT-3: zq.store
#ring = #ntt.ring<n = 6, q = 13>
#transform = #ntt.transform<#ring, root = 4, layers = 1, ways = [3]>
func.func @three(%a: !zq.buffer<6 x words 2> {zq.range = #zq.range<0, 12>}) attributes {
    ntt.plan = [#ntt.sweep<layers = 1, twiddles = streamed>]} {
  %0 = ntt.read %a : !zq.buffer<6 x words 2> -> <#ring>
  %1 = ntt.forward %0 : <#ring> -> <#transform>
  ntt.write %1, %a max 12 : <#transform> -> !zq.buffer<6 x words 2>
  return
}

// -----
// A trinomial's step takes one product. The list turns the pieces of its two halves in opposite
// directions, so the cube root is a column too.
// CHECK-LABEL: @listed
// CHECK: zq.sweep "layer 1" butterflies 3
// CHECK: zq.twiddle[] [8]
// CHECK-NOT: zq.twiddle
// CHECK: zq.sweep "layer 2" butterflies 6
// CHECK: zq.twiddle[%{{.*}}] [2, 13]
// CHECK: zq.twiddle[%{{.*}}] [4, 17]
// CHECK: zq.twiddle[%{{.*}}] [7, 11]
#ring = #ntt.ring<n = 6, q = 19, wrap = trinomial>
#transform = #ntt.transform<#ring, root = 2, layers = 2, ways = [2, 3], order = [1, 7, 13, 5, 17, 11]>
func.func @listed(%a: !zq.buffer<6 x words 2> {zq.range = #zq.range<0, 18>}) attributes {
    ntt.plan = [#ntt.sweep<layers = 1, twiddles = streamed>, #ntt.sweep<layers = 1, twiddles = streamed>]} {
  %0 = ntt.read %a : !zq.buffer<6 x words 2> -> <#ring>
  %1 = ntt.forward %0 : <#ring> -> <#transform>
  ntt.write %1, %a max 18 : <#transform> -> !zq.buffer<6 x words 2>
  return
}

// -----
// 509 values of 13 bits are 63 rows of eight, and five more.
// CHECK-LABEL: @tail
// CHECK: arith.constant 63
// CHECK: scf.for
// CHECK: zq.copy 8 {{.*}} + 0 to
// CHECK: zq.copy 5 {{.*}} + 504 to
// CHECK: zq.copy 5 {{.*}} + 504 :
#ring = #ntt.ring<n = 509, q = 4591, wrap = "ntru-prime">
!packed = !zq.buffer<509 x bits 13>
func.func @tail(%r: !packed, %a: !packed {zq.range = #zq.range<0, 4590>}) attributes {
    ntt.plan = #ntt.pointwise<unroll = 1, tiled = true>} {
  %0 = ntt.read %a : !packed -> <#ring>
  %1 = ntt.add %0, %0 : <#ring>
  ntt.write %1, %r max 4590 : <#ring> -> !packed
  return
}

// -----
#ring = #ntt.ring<n = 6, q = 19, wrap = trinomial>
// expected-error @+1 {{layer 1 cannot split its parts 3 ways}}
#transform = #ntt.transform<#ring, root = 2, layers = 2, ways = [3, 2]>

// -----
#ring = #ntt.ring<n = 6, q = 19, wrap = trinomial>
// expected-error @+1 {{a listed order has 6 exponents}}
#transform = #ntt.transform<#ring, root = 2, layers = 2, ways = [2, 3], order = [1, 5]>

// -----
#ring = #ntt.ring<n = 6, q = 19, wrap = "ntru-prime">
// expected-error @+1 {{this ring has no transform}}
#transform = #ntt.transform<#ring, root = 2, layers = 1>
