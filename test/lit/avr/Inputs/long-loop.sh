#!/bin/sh
# Prints an allocated loop whose body has $1 words.
echo 'func.func @long() {
  %two = avr.const 2
  avr.ldi 18, 2
  %end = avr.repeat 2 counter(%two) { ^bb0(%left: !avr.byte):'
seq "$1" | sed 's/.*/avr.mov 20, 21/'
echo 'avr.again %left } {regs = array<i8: 18>} : !avr.byte
  return
}'
