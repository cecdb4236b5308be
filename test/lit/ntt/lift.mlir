// RUN: nttc-opt %s --proof-remember --ntt-lift -o %t
// RUN: nttc-opt %t --prove-lifting | FileCheck %s
// RUN: nttc-opt %s --nttc-lower --avr-emit -o /dev/null | FileCheck %s --check-prefix=ASM

// The proof refuses each of these changes to what the pass left.
// DEFINE: %{refused} = not nttc-opt --prove-lifting 2>&1 | FileCheck %s --check-prefix
// RUN: sed 's/range<-4, 4>/range<-127, 127>/' %t | %{refused}=WRAPS
// RUN: sed 's/from -4 /from 0 /' %t | %{refused}=WRAPS
// RUN: sed 's/ntt.weight = 2/ntt.weight = 5/' %t | %{refused}=WRAPS
// WRAPS: is not proven: a product in {{.*}} may wrap modulo
// RUN: sed 's/\(ntt.scale %[0-9]*, \)769 /\1770 /' %t | %{refused}=WEIGHT
// WEIGHT: is not proven: its digit modulo 257 has the wrong weight
// RUN: sed 's/\(ntt.scale %[0-9]*, \)128 /\1129 /' %t | %{refused}=DIGIT
// DIGIT: is not proven: its digit modulo 257 is not that of the product
// RUN: sed 's/first 9 /first 8 /' %t | %{refused}=DROPS
// DROPS: is not proven: it drops coefficients
// RUN: sed '0,/ntt.sub %[0-9]*, %0 /s/ntt.sub \(%[0-9]*, %0 \)/ntt.add \1/' %t | %{refused}=DIFFERS
// DIFFERS: is not proven: its result differs from its expression

!c = !ntt.poly<#ntt.ring<n = 8, q = 1024>>
!words = !zq.buffer<8 x words 2>
!bytes = !zq.buffer<8 x signed 1>
!odd = !ntt.poly<#ntt.ring<n = 5, q = 1000, wrap = "ntru-prime">>

module attributes {ntt.lift = array<i64: 257, 769>} {
  // Two products, one inverse for each prime, and one recombination.
  // CHECK-LABEL: @sum
  // CHECK-SAME: nttc.primes = array<i64: 257, 769>
  // CHECK-COUNT-2: ntt.mul
  // CHECK: ntt.inverse
  // CHECK-NOT: ntt.inverse
  // CHECK-COUNT-2: ntt.mul
  // CHECK: ntt.inverse
  // CHECK-NOT: ntt.inverse
  // CHECK: ntt.scale %{{.*}}, 769
  // CHECK-NOT: ntt.convolve
  // ASM: sum:
  func.func @sum(%r: !words, %a: !words {zq.range = #zq.range<0, 1023>},
                 %s: !zq.buffer<8 x signed 1, 2 times> {zq.range = #zq.range<-4, 4>}) {
    %0 = ntt.read %a : !words -> !c
    %1 = ntt.read %s : !zq.buffer<8 x signed 1, 2 times> -> !c
    %2 = ntt.read %s[1] : !zq.buffer<8 x signed 1, 2 times> -> !c
    %3 = ntt.convolve %0, %1 : !c
    %4 = ntt.sub %3, %0 : !c
    %5 = ntt.convolve %0, %2 : !c
    %6 = ntt.add %4, %5 : !c
    ntt.write %6, %r max 1023 : !c -> !words
    return
  }

  // With its weight the product fits one prime. It is padded and folded.
  // CHECK-LABEL: @sparse
  // CHECK-SAME: nttc.primes = array<i64: 257>
  // CHECK-COUNT-2: ntt.resize %{{.*}} first 5
  // CHECK: ntt.resize %{{.*}} first 9
  // CHECK-NEXT: ntt.embed %{{.*}} from -120
  func.func @sparse(%r: !zq.buffer<5 x words 2>,
                    %a: !zq.buffer<5 x signed 1> {zq.range = #zq.range<-30, 30>},
                    %s: !zq.buffer<5 x signed 1> {zq.range = #zq.range<-1, 1>, ntt.weight = 2}) {
    %0 = ntt.read %a : !zq.buffer<5 x signed 1> -> !odd
    %1 = ntt.read %s : !zq.buffer<5 x signed 1> -> !odd
    %2 = ntt.convolve %0, %1 : !odd
    ntt.write %2, %r max 999 : !odd -> !zq.buffer<5 x words 2>
    return
  }
}
