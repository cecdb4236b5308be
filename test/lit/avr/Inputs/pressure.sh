#!/bin/sh
# Prints a function that keeps $1 bytes live across a loop, which itself needs $2 at once.
echo 'func.func @pressure(%p: !avr.address) {'
seq "$1" | sed 's/.*/%outer& = avr.read %p[] strides [] offset &/'
echo 'avr.loop 4 { ^bb0(%i: index):'
seq "$2" | sed 's/.*/%inner& = avr.read %p[] strides [] offset &/'
seq "$2" | sed 's/.*/avr.write %inner&, %p[] strides [] offset 1&/'
echo '}'
seq "$1" | sed 's/.*/avr.write %outer&, %p[] strides [] offset &/'
echo 'return }'
