// RUN: nttc-opt %s --split-input-file --verify-diagnostics --zq-to-emitc | FileCheck %s

// A product whose high half is read takes 32 bits, and one that is masked only 16.
// CHECK-LABEL: emitc.func @widths(%arg0: !emitc.ptr<ui16>, %arg1: !emitc.ptr<!emitc.opaque<"const uint16_t">>)
// CHECK: mul {{.*}} -> ui32
// CHECK: bitwise_right_shift
// CHECK: cast {{.*}} : ui32 to ui16
// CHECK-NOT: ui32
// CHECK: mul {{.*}} -> ui16
// CHECK-NOT: zq.
func.func @widths(%r: !zq.buffer<2 x words 2>, %a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 65535>}) {
  %x = zq.load %a[] * [] + 0 stage 1 : <1 x words 2>
  %c = zq.constant 3329
  %p = zq.mul %x, %c
  %high = zq.shr %p, 16
  %square = zq.mul %high, %high
  %low = zq.and %square, 4095
  zq.store %high, %r[] * [] + 0 stage 2 max 65535 : <2 x words 2>
  zq.store %low, %r[] * [] + 1 stage 2 max 65535 : <2 x words 2>
  return
}

// -----
// A sign is mixed with a volatile zero before it becomes a mask.
// CHECK-LABEL: emitc.func @lift
// CHECK: "volatile uint16_t"
// CHECK: bitwise_right_shift
// CHECK: bitwise_xor
// CHECK: bitwise_and
// CHECK-NOT: {{cmp|conditional}}
func.func @lift(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 33>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %q = zq.constant 17
  %less = zq.sub %x, %q
  %y = zq.lift %less, 17
  zq.store %y, %a[] * [] + 0 stage 1 max 16 : <1 x words 2>
  return
}

// -----
// A secret index reads the whole table.
// CHECK: emitc.global static const @table_1
// CHECK: emitc.func @scan_2
// CHECK: for
// CHECK-LABEL: emitc.func @lookup
// CHECK-NOT: get_global
// CHECK: call @scan_2
func.func @lookup(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 2>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %y = zq.lookup "fold"[%x] [0, 4088, 495]
  zq.store %y, %a[] * [] + 0 stage 1 max 65535 : <1 x words 2>
  return
}

// -----
// Words that the header declares as bytes get their own copy of a subroutine.
// CHECK: emitc.func @copyStep_0(%arg0: !emitc.ptr<ui16>, %arg1: !emitc.ptr<!emitc.opaque<"const uint8_t">>)
// CHECK: emitc.func @copyStep_1(%arg0: !emitc.ptr<ui8>, %arg1: !emitc.ptr<!emitc.opaque<"const uint16_t">>)
// CHECK-LABEL: emitc.func @unaligned(%arg0: !emitc.ptr<!emitc.opaque<"factor">>)
// CHECK: call @copyStep_0
// CHECK: call @copyStep_1
func.func private @copy(%r: !zq.buffer<1 x words 2>, %a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 999>}) {
  %x = zq.load %a[] * [] + 0 stage 1 : <1 x words 2>
  zq.store %x, %r[] * [] + 0 stage 2 max 999 : <1 x words 2>
  return
}
func.func @unaligned(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 999>, nttc.c_type = "factor", nttc.unit = 8}) {
  %t = zq.scratch : <1 x words 2>
  call @copy(%t, %a) : (!zq.buffer<1 x words 2>, !zq.buffer<1 x words 2>) -> ()
  call @copy(%a, %t) : (!zq.buffer<1 x words 2>, !zq.buffer<1 x words 2>) -> ()
  return
}

// -----
func.func @overflows(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 65535>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %y = zq.add %x, %x
  // expected-error @+1 {{cannot prove that the stored value lies in [0, 65535]}}
  zq.store %y, %a[] * [] + 0 stage 1 max 65535 : <1 x words 2>
  return
}
