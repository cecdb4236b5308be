// The checker accepts a right allocation, and finds each kind of wrong one.
// RUN: nttc-opt %s --split-input-file --avr-check-allocation --verify-diagnostics

func.func @right() {
  %a = avr.argument 24 {regs = array<i8: 24>}
  avr.mov 18, 24
  %double, %carry = avr.lsl %a {regs = array<i8: 18, 18>}
  %triple, %out = avr.add %double, %a {regs = array<i8: 18, 24, 18>}
  return
}

// -----

func.func @missing_copy() {
  %a = avr.argument 24 {regs = array<i8: 24>}
  %double, %carry = avr.lsl %a {regs = array<i8: 24, 24>}
  // expected-error @below {{r24 does not hold operand 1}}
  %triple, %out = avr.add %double, %a {regs = array<i8: 24, 24, 24>}
  return
}

// -----

func.func @wrong_constant() {
  %a = avr.argument 24 {regs = array<i8: 24>}
  %seven = avr.const 7
  avr.ldi 18, 8
  // expected-error @below {{r18 does not hold operand 1}}
  %sum, %carry = avr.add %a, %seven {regs = array<i8: 24, 18, 24>}
  return
}

// -----

func.func @lost_on_the_second_turn() {
  %a = avr.argument 24 {regs = array<i8: 24>}
  %four = avr.const 4
  avr.ldi 18, 4
  %end = avr.repeat 4 counter(%four) {
  ^bb0(%left: !avr.byte):
    // expected-error @below {{r24 does not hold operand 0}}
    %double, %carry = avr.lsl %a {regs = array<i8: 24, 24>}
    avr.again %left
  } {regs = array<i8: 18>} : !avr.byte
  return
}

// -----

func.func private @callee()
func.func @lost_in_a_call() {
  %a = avr.argument 24 {regs = array<i8: 24>}
  avr.invoke @callee() {regs = array<i8>}
  // expected-error @below {{r24 does not hold operand 0}}
  %double, %carry = avr.lsl %a {regs = array<i8: 24, 24>}
  return
}

// -----

func.func @r1_left_dirty() {
  %a = avr.argument 24 {regs = array<i8: 24>}
  %product:3 = avr.mul %a, %a {regs = array<i8: 24, 24, 0, 1>}
  // expected-error @below {{r1 is not zero}}
  return
}

// -----

func.func @popped_in_the_wrong_order() {
  avr.push 2
  avr.push 3
  avr.pop 2
  avr.pop 3
  // expected-error @below {{r2 is not restored for the caller}}
  return
}

// -----

func.func @unbalanced() {
  avr.push 2
  // expected-error @below {{returns with bytes on the stack}}
  return
}

// -----

func.func @frame_under_a_push() {
  %frame = avr.frame 8
  avr.move_stack -8
  avr.push 24
  // expected-error @below {{the frame is not where this expects it}}
  %low, %high = avr.frame_address 0 {regs = array<i8: 26, 27>}
  return
}
