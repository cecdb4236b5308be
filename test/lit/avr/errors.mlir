// RUN: nttc-opt %s --split-input-file --verify-diagnostics

func.func @stale_carry(%a: !avr.byte) {
  %low, %carry = avr.add %a, %a
  // expected-note @below {{the carry changes here}}
  %product:3 = avr.mul %a, %a
  // expected-error @below {{uses a carry that is no longer the latest}}
  %high, %out = avr.adc %a, %a, %carry
  return
}

// -----

func.func @access_in_a_chain(%p: !avr.address, %a: !avr.byte) {
  %low, %carry = avr.add %a, %a
  // expected-note @below {{the carry changes here}}
  avr.write %low, %p[] strides [] offset 0
  // expected-error @below {{no longer the latest}}
  %high, %out = avr.adc %a, %a, %carry
  return
}

// -----

func.func @carry_into_a_loop(%a: !avr.byte) {
  %low, %carry = avr.add %a, %a
  avr.loop 2 { ^bb0(%i: index):
    // expected-error @below {{uses a carry from outside its block}}
    %mask, %out = avr.borrow_mask %carry
  }
  return
}

// -----

func.func @immediate_in_a_low_register(%a: !avr.byte) {
  // expected-error @below {{cannot take r15}}
  %r, %borrow = avr.subi %a, 1 {regs = array<i8: 15, 15>}
  return
}

// -----

func.func @mulsu_above_r23(%a: !avr.byte) {
  // expected-error @below {{cannot take r24}}
  %product:3 = avr.mulsu %a, %a {regs = array<i8: 16, 24, 0, 1>}
  return
}

// -----

func.func @untied(%a: !avr.byte) {
  // expected-error @below {{must leave its result in its operand's register}}
  %r, %carry = avr.add %a, %a {regs = array<i8: 2, 3, 4>}
  return
}

// -----

func.func @load_into_its_own_pointer(%a: !avr.byte) {
  // expected-error @below {{cannot take r30}}
  %r:3 = avr.lpm %a, %a {increment, regs = array<i8: 30, 31, 30, 31, 30>} : !avr.byte, !avr.byte, !avr.byte
  return
}

// -----

func.func @long_displacement(%a: !avr.byte) {
  // expected-error @below {{maximum value is 63}}
  %r = avr.ld Y %a, %a {displacement = 64 : i32} : !avr.byte
  return
}

// -----

func.func @displacement_on_x(%a: !avr.byte) {
  // expected-error @below {{a displacement only on Y or Z}}
  %r = avr.ld X %a, %a {displacement = 1 : i32} : !avr.byte
  return
}

// -----

func.func @odd_pair() {
  // expected-error @below {{takes only even registers}}
  avr.movw 3, 4
  return
}

// -----

func.func @constant_in_a_low_register() {
  // expected-error @below {{cannot take r2}}
  avr.ldi 2, 1
  return
}

// -----

func.func @missing_stride(%p: !avr.address, %i: index) {
  // expected-error @below {{needs one stride for each index}}
  %r = avr.read %p[%i] strides [] offset 0
  return
}

// -----

avr.table @short [1, 2, 3, 4]
func.func @past_the_table() {
  avr.loop 3 { ^bb0(%i: index):
    // expected-error @below {{reads outside its table}}
    %r = avr.read_flash @short[%i] strides [2] offset 0
  }
  return
}

// -----

avr.table @unaligned [1, 2, 3, 4]
func.func @lookup(%a: !avr.byte) {
  // expected-error @below {{needs an aligned table}}
  %r = avr.lookup @unaligned[%a] : !avr.byte
  return
}

// -----

func.func @call(%p: !avr.address) {
  // expected-error @below {{does not match the arguments of @call}}
  avr.call @call(%p, %p)
  return
}

// -----

func.func @row_in_ram(%a: !avr.address) {
  avr.layers 2 from 1 x 2 { ^bb0(%low: index, %high: index, %row: index):
    // expected-error @below {{must step through RAM by an element, or through flash by the row}}
    %x = avr.read %a[%row] strides [2] offset 0
  }
  return
}

// -----

func.func @two_buffers(%a: !avr.address, %b: !avr.address) {
  // expected-error @below {{must reach both elements of a pair, in one buffer with one stride}}
  avr.layers 2 from 1 x 2 { ^bb0(%low: index, %high: index, %row: index):
    %x = avr.read %a[%low] strides [2] offset 0
    avr.write %x, %b[%high] strides [2] offset 0
  }
  return
}
