// RUN: nttc-opt %s --ntt-tune=reduction=split --proof-remember --ntt-to-zq > %t.modular.mlir
// DEFINE: %{expand} = nttc-opt --zq-orient-twiddles --zq-place-reductions --zq-expand
// DEFINE: %{prove} = nttc-opt --zq-prove-ranges --prove-kernels -o /dev/null
// RUN: %{expand} %t.modular.mlir > %t.mlir
// RUN: %{prove} %t.mlir

// A changed twiddle keeps every bound.
// RUN: sed '0,/\[3383\]/s//[3384]/' %t.modular.mlir | %{expand} | not %{prove} 2>&1 | FileCheck %s --check-prefix=TWIDDLE
// TWIDDLE: forward is not proven: result 0 differs from its definition: the factor of arg0[2] is 3384, and should be 3383

// RUN: sed '0,/zq.constant 30$/s//zq.constant 29/' %t.mlir | not %{prove} 2>&1 | FileCheck %s --check-prefix=STEP
// STEP: forward is not proven: result 0 differs from its definition: it depends on a step of "multiply by a twiddle (split)" that does not cancel modulo q

// A map that is wrong is refused with an input that shows it.
// RUN: sed 's/zq.and \(.*\), 15$/zq.and \1, 7/' %t.mlir | not %{prove} 2>&1 | FileCheck %s --check-prefix=MAP
// MAP: round is not proven: its routine for compress is not that map: for {{[0-9]+}} it gives {{[0-7]}}, and should give {{8|9|1[0-5]}}

// The recorded bounds are not taken on trust.
// RUN: nttc-opt %t.mlir --zq-prove-ranges | sed 's/range<0, 7650>/range<0, 7649>/' | not nttc-opt --prove-kernels 2>&1 | FileCheck %s --check-prefix=BOUND
// BOUND: forward is not proven: step 9 of "multiply by a twiddle (split)" lies in [0, 7650], not in [0, 7649]

// RUN: not nttc-opt %t.modular.mlir --prove-kernels 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: forward is not proven: zq.load has no bounds; run zq-prove-ranges first
#ring = #ntt.ring<n = 4, q = 7681>
!c = !ntt.poly<#ring>
!t = !ntt.poly<#ntt.transform<#ring, root = 3383, layers = 1>>
!poly = !zq.buffer<4 x words 2>

func.func @forward(%a: !poly {zq.range = #zq.range<0, 7680>}) {
  %0 = ntt.read %a : !poly -> !c
  %1 = ntt.forward %0 : !c -> !t
  ntt.write %1, %a max 7680 : !t -> !poly
  return
}

func.func @round(%r: !poly, %a: !poly {zq.range = #zq.range<0, 7680>}) {
  %0 = ntt.read %a : !poly -> !c
  %1 = ntt.map compress %0, 4 : !c
  ntt.write %1, %r max 7680 : !c -> !poly
  return
}
