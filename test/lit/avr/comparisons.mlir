// RUN: nttc-opt %s --avr-form-comparisons | FileCheck %s

// CHECK-LABEL: @below_q
// CHECK: %[[LOW:.*]] = avr.cpi %arg1, 1
// CHECK: %[[Q:.*]] = avr.const 30
// CHECK: %[[HIGH:.*]] = avr.cpc %arg2, %[[Q]], %[[LOW]]
// CHECK: avr.borrow_mask %[[HIGH]]
func.func @below_q(%p: !avr.address, %low: !avr.byte, %high: !avr.byte) {
  %0:2 = avr.subi %low, 1
  %1:2 = avr.sbci %high, 30, %0#1
  %mask:2 = avr.borrow_mask %1#1
  %2 = avr.and %low, %mask#0
  %3 = avr.and %high, %mask#0
  return
}

// CHECK-LABEL: @sign
// CHECK: %[[MOST:.*]] = avr.const 127
// CHECK: avr.cp %[[MOST]], %arg0
func.func @sign(%high: !avr.byte) {
  %0:2 = avr.lsl %high
  %mask:2 = avr.borrow_mask %0#1
  %1 = avr.eor %high, %mask#0
  return
}

// A byte that dies needs no copy, so the constant would be a waste.
// CHECK-LABEL: @last_use
// CHECK: avr.lsl
func.func @last_use(%high: !avr.byte) {
  %0:2 = avr.lsl %high
  %mask:2 = avr.borrow_mask %0#1
  return
}
