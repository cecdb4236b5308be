// RUN: nttc-opt %s --zq-to-avr | FileCheck %s
!pair = !zq.buffer<2 x words 2>

// The difference needs 17 bits, but what is stored needs 16, and so no third byte is computed.
// CHECK-LABEL: @wraps
// CHECK: avr.sub
// CHECK-NEXT: avr.sbc
// CHECK-NOT: avr.borrow_mask
// CHECK: return
func.func @wraps(%a: !pair {zq.range = #zq.range<0, 32767>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : !pair
  %y = zq.load %a[] * [] + 1 stage 0 : !pair
  %d = zq.sub %x, %y
  %bias = zq.constant 32767
  %r = zq.add %d, %bias
  zq.store %r, %a[] * [] + 0 stage 1 max 65535 : !pair
  return
}

// The borrow is both the mask and the low byte of q: six instructions.
// CHECK-LABEL: @conditional_subtraction
// CHECK: avr.subi
// CHECK-NEXT: avr.sbci
// CHECK-NEXT: avr.borrow_mask
// CHECK-NEXT: avr.andi
// CHECK-NEXT: avr.const 0
// CHECK-NEXT: avr.adc
// CHECK-NEXT: avr.adc
func.func @conditional_subtraction(%a: !pair {zq.range = #zq.range<0, 15361>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : !pair
  %q = zq.constant 7681
  %d = zq.sub %x, %q
  %r = zq.lift %d, 7681
  zq.store %r, %a[] * [] + 0 stage 1 max 7680 : !pair
  return
}

// After another sum the borrow is gone, and one comparison brings it back.
// CHECK-LABEL: @stale_borrow
// CHECK: %[[MASK:.*]], %{{.*}} = avr.borrow_mask
// CHECK: avr.cp %{{.*}}, %[[MASK]]
// CHECK-NEXT: avr.andi
// CHECK-NOT: avr.andi
// CHECK: return
func.func @stale_borrow(%a: !pair {zq.range = #zq.range<0, 32256>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : !pair
  %y = zq.load %a[] * [] + 1 stage 0 : !pair
  %d = zq.sub %x, %y
  %s = zq.add %x, %y
  %r = zq.lift %d, 32257
  zq.store %s, %a[] * [] + 0 stage 1 max 65535 : !pair
  zq.store %r, %a[] * [] + 1 stage 1 max 32256 : !pair
  return
}

// Bytes of 0 and 1 in a constant cost no multiplication.
// CHECK-LABEL: @cheap_constant
// CHECK: avr.mul
// CHECK-NOT: avr.mul
// CHECK: return
func.func @cheap_constant(%a: !zq.buffer<1 x words 4> {zq.range = #zq.range<0, 255>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 4>
  %c = zq.constant 196609
  %r = zq.mul %x, %c
  zq.store %r, %a[] * [] + 0 stage 1 max 4294967295 : <1 x words 4>
  return
}

// Two values of 12 bits are three bytes, each read once.
// CHECK-LABEL: @unpack
// CHECK-COUNT-3: avr.read
// CHECK-NOT: avr.read
// CHECK: return
func.func @unpack(%r: !pair, %a: !zq.buffer<2 x bits 12> {zq.range = #zq.range<0, 4095>}) {
  %x = zq.load %a[] * [] + 0 stage 1 : <2 x bits 12>
  zq.store %x, %r[] * [] + 0 stage 2 max 4095 : !pair
  %y = zq.load %a[] * [] + 1 stage 1 : <2 x bits 12>
  zq.store %y, %r[] * [] + 1 stage 2 max 4095 : !pair
  return
}

// A byte that is the same in every row stays out of the table.
// CHECK-LABEL: @column
// CHECK: avr.table @column_table1 [3, 4]
func.func @column(%r: !pair) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.for %i = %zero to %two step %one {
    %c = zq.column[%i] [259, 260]
    zq.store %c, %r[%i] * [1] + 0 stage 1 max 65535 : !pair
  }
  return
}
