// Rows of buffers are proven, in each format, and a wrong element is refused.
// RUN: nttc-opt %s --nttc-lower -o /dev/null
// RUN: sed 's/planes 2/bits 13/g' %s | nttc-opt --nttc-lower -o /dev/null
// RUN: nttc-opt %s --ntt-tune --proof-remember --ntt-to-zq --zq-orient-twiddles --zq-place-reductions --zq-expand --zq-outline-copies --zq-prove-ranges > %t.mlir
// RUN: sed 's/zq.load \(.*\) + 8 stage/zq.load \1 + 4 stage/' %t.mlir | not nttc-opt --prove-kernels 2>&1 | FileCheck %s
#ring = #ntt.ring<n = 4, q = 7681>
!poly = !ntt.poly<#ring>
!one = !zq.buffer<4 x planes 2>
!row = !zq.buffer<4 x planes 2, 3 times>

// CHECK: difference is not proven: result 0 differs from its definition: the factor of arg1[1][0] is 7680, and should be 0
func.func @difference(%r: !one, %a: !row {zq.range = #zq.range<0, 7680>}) {
  %x = ntt.read %a : !row -> !poly
  %y = ntt.read %a[2] : !row -> !poly
  %d = ntt.sub %x, %y : !poly
  ntt.write %d, %r max 7680 : !poly -> !one
  return
}

func.func @caller(%r: !one, %a: !row {zq.range = #zq.range<0, 7680>}) {
  %t = zq.scratch : !row
  %0 = zq.element %t[0] : !row
  %1 = zq.element %t[1] : !row
  %2 = zq.element %t[2] : !row
  call @difference(%0, %a) : (!one, !row) -> ()
  call @difference(%1, %a) : (!one, !row) -> ()
  call @difference(%2, %a) : (!one, !row) -> ()
  call @difference(%r, %t) : (!one, !row) -> ()
  return
}
