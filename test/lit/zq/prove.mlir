// RUN: nttc-opt %s --zq-prove-ranges | FileCheck %s

// CHECK-LABEL: @conditional_subtraction
// CHECK-SAME: zq.result = #zq.range<0, 7680>
// CHECK: zq.sub {{.*}} #zq.range<-7681, 7680>
// CHECK: zq.lift {{.*}} #zq.range<0, 7680>
func.func @conditional_subtraction(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 15361>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %q = zq.constant 7681
  %d = zq.sub %x, %q
  %r = zq.lift %d, 7681
  zq.store %r, %a[] * [] + 0 stage 1 max 7680 : <1 x words 2>
  return
}

// Intervals alone would give [-65000, 65535] for x - 1000 * (65 x >> 16).
// CHECK-LABEL: @quotient_cancels
// CHECK-SAME: zq.result = #zq.range<0, 1535>
func.func @quotient_cancels(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 65535>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %r = zq.routine "remainder" as "reduction" (%x) for <0, 65535> {
  ^bb0(%v: !zq.int):
    %factor = zq.constant 65
    %q = zq.constant 1000
    %0 = zq.mul %v, %factor
    %1 = zq.shr %0, 16
    %2 = zq.mul %1, %q
    %3 = zq.sub %v, %2
    zq.yield %3
  }
  zq.store %r, %a[] * [] + 0 stage 1 max 1999 : <1 x words 2>
  return
}

// The two columns never peak in the same row, and the bound knows it.
// CHECK-LABEL: @row_by_row
// CHECK: zq.routine {{.*}} #zq.range<0, 100>
func.func @row_by_row(%a: !zq.buffer<2 x words 2> {zq.range = #zq.range<0, 10>}) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.for %i = %zero to %two step %one {
    %x = zq.load %a[%i] * [1] + 0 stage 0 : <2 x words 2>
    %u = zq.column[%i] [1, 9]
    %v = zq.column[%i] [9, 1]
    %r = zq.routine "both" as "multiplication" (%x, %u, %v) for <0, 10> {
    ^bb0(%value: !zq.int, %first: !zq.int, %second: !zq.int):
      %0 = zq.add %first, %second
      %1 = zq.mul %value, %0
      zq.yield %1
    }
  }
  return
}
