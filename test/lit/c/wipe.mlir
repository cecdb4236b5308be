// RUN: nttc-opt %s --zq-to-emitc --c-wipe-stack | FileCheck %s

// A subroutine of a function that wipes notes its frame.
// CHECK-LABEL: emitc.func @kStep_copy(
// CHECK-SAME: %[[USE:[a-z0-9]+]]: !emitc.ptr<!emitc.opaque<"StackUse">>)
// CHECK-NEXT: call_opaque "noteFrame"(%[[USE]])
func.func private @k_copy(%r: !zq.buffer<1 x words 2>, %a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 999>}) {
  %x = zq.load %a[] * [] + 0 stage 1 : <1 x words 2>
  zq.store %x, %r[] * [] + 0 stage 2 max 999 : <1 x words 2>
  return
}

// CHECK-LABEL: emitc.func @kBody_secret(
// CHECK-SAME: %[[USE:[a-z0-9]+]]: !emitc.ptr<!emitc.opaque<"StackUse">>)
// CHECK-NEXT: call_opaque "noteFrame"(%[[USE]])
// CHECK: call @kStep_copy({{.*}}, %[[USE]])
// CHECK-LABEL: emitc.func @k_secret(
// CHECK: call @kBody_secret(
// CHECK-NEXT: call_opaque "wipeUsedStack"
func.func @k_secret(%r: !zq.buffer<1 x words 2>, %a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 999>}) attributes {nttc.wipes} {
  call @k_copy(%r, %a) : (!zq.buffer<1 x words 2>, !zq.buffer<1 x words 2>) -> ()
  return
}

// Another caller gives it nowhere to note it.
// CHECK-LABEL: emitc.func @k_plain(
// CHECK-NOT: call_opaque
// CHECK: %[[NULL:.*]] = literal "NULL"
// CHECK-NEXT: call @kStep_copy({{.*}}, %[[NULL]])
// CHECK-NOT: call_opaque
func.func @k_plain(%r: !zq.buffer<1 x words 2>, %a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 999>}) {
  call @k_copy(%r, %a) : (!zq.buffer<1 x words 2>, !zq.buffer<1 x words 2>) -> ()
  return
}
