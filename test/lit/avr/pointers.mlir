// RUN: nttc-opt %s --avr-assign-pointers | nttc-opt | FileCheck %s

// Post-increments advance the loop for nothing.
// CHECK-LABEL: @copy
// CHECK: avr.repeat 64 counter
// CHECK-NEXT: ^bb0
// CHECK-NEXT: avr.ld {{.*}} {step = 1 : si32}
// CHECK-NEXT: avr.st {{.*}} {step = 1 : si32}
// CHECK-NEXT: avr.again
func.func @copy(%to: !avr.address, %from: !avr.address) {
  avr.loop 64 { ^bb0(%i: index):
    %v = avr.read %from[%i] strides [1] offset 0
    avr.write %v, %to[%i] strides [1] offset 0
  }
  return
}

// CHECK-LABEL: @near_partner
// CHECK: avr.repeat 300 wide_counter
// CHECK-NEXT: ^bb0
// CHECK-NEXT: avr.ld Z {{.*}} {displacement = 40 : i32}
// CHECK-NEXT: avr.st Z {{.*}} {step = 1 : si32}
// CHECK-NEXT: avr.again
func.func @near_partner(%p: !avr.address) {
  avr.loop 300 { ^bb0(%i: index):
    %v = avr.read %p[%i] strides [1] offset 40
    avr.write %v, %p[%i] strides [1] offset 0
  }
  return
}

// An idle pointer takes the far half.
// CHECK-LABEL: @far_partner
// CHECK: avr.repeat 100
// CHECK-NOT: avr.advance
// CHECK: avr.again
func.func @far_partner(%p: !avr.address) {
  avr.loop 100 { ^bb0(%i: index):
    %v = avr.read %p[%i] strides [1] offset 100
    avr.write %v, %p[%i] strides [1] offset 0
  }
  return
}

// The table's cursor ends the loop, which so needs no counter.
avr.table @table [1, 2, 3, 4]
// CHECK-LABEL: @from_flash
// CHECK: avr.repeat 4 table_end
// CHECK: avr.lpm {{.*}} {increment}
// CHECK: } {end = 4 : si32, table = @table}
func.func @from_flash(%p: !avr.address) {
  avr.loop 4 { ^bb0(%i: index):
    %v = avr.read_flash @table[%i] strides [1] offset 0
    avr.write %v, %p[%i] strides [1] offset 0
  }
  return
}

// A ninth index bit in the carry is added straight to the table's page.
avr.table @pages aligned [0]
// CHECK-LABEL: @carry_as_index
// CHECK: %[[PAGE:.*]] = avr.table_byte 1 of @pages + 0
// CHECK-NEXT: avr.adc %[[PAGE]]
// CHECK-NEXT: avr.lpm
func.func @carry_as_index(%p: !avr.address) {
  %zero = avr.const 0
  %v = avr.read %p[] strides [] offset 0
  %low:2 = avr.lsl %v
  %high:2 = avr.adc %zero, %zero, %low#1
  %entry = avr.lookup @pages[%low#0, %high#0] : !avr.byte
  avr.write %entry, %p[] strides [] offset 0
  return
}
