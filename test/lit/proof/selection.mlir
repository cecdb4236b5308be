// RUN: nttc-opt %s --zq-prove-ranges --proof-remember --zq-to-avr=hints > %t.mlir
// DEFINE: %{refuse} = not nttc-opt --prove-selection 2>&1 | FileCheck %s

// Hints change no instruction, and none is left.
// RUN: nttc-opt %t.mlir --prove-selection > %t.proven.mlir
// RUN: nttc-opt %s --zq-prove-ranges --zq-to-avr | diff - %t.proven.mlir

// RUN: sed '0,/avr.adc \(.*\), %%carryOut[_0-9]*/s//avr.add \1/' %t.mlir | %{refuse} --check-prefix=CARRY
// CARRY: sum is not proven: the instructions for a partial sum do not compute it

// RUN: sed '/avr.read /s/offset 3/offset 5/' %t.mlir | %{refuse} --check-prefix=READ
// READ: sum is not proven: the bytes that are read are not those of element 1

// RUN: sed '/avr.write .* offset 1/d' %t.mlir | %{refuse} --check-prefix=WRITE
// WRITE: sum is not proven: the byte at offset 1 is not written

// RUN: sed '/avr.andi/s/, 30/, 31/' %t.mlir | %{refuse} --check-prefix=MASK
// MASK: sum is not proven: the instructions for a zq.lift in [0, 7680] do not compute it

// RUN: nttc-opt %s --zq-prove-ranges --proof-remember --zq-to-avr | %{refuse} --check-prefix=UNHINTED
// UNHINTED: sum is not proven: it writes at offset 0, where no store is due
!three = !zq.buffer<3 x words 2>

func.func @sum(%a: !three {zq.range = #zq.range<0, 7680>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : !three
  %y = zq.load %a[] * [] + 1 stage 0 : !three
  %s = zq.add %x, %y
  %q = zq.constant 7681
  %d = zq.sub %s, %q
  %r = zq.lift %d, 7681
  zq.store %r, %a[] * [] + 0 stage 1 max 7680 : !three
  return
}

// The borrow that makes this mask is always set, and is also the low byte of q.
func.func @always_negative(%a: !three {zq.range = #zq.range<0, 12288>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : !three
  %q = zq.constant 12289
  %d = zq.sub %x, %q
  %r = zq.lift %d, 12289
  zq.store %r, %a[] * [] + 0 stage 1 max 12288 : !three
  return
}
