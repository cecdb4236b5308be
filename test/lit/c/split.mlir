// RUN: nttc-opt %s --zq-to-emitc --c-split-loops | FileCheck %s

// 43 turns are two vectors of bytes, half a vector, and three more. Each loop keeps the pragma.
// CHECK-LABEL: emitc.func @copy
// CHECK: verbatim "INDEPENDENT"
// CHECK-DAG: %[[ZERO:.*]] = literal "0u"
// CHECK-DAG: %[[END:.*]] = literal "43u"
// CHECK-DAG: %[[WHOLE:.*]] = literal "32u"
// CHECK: for %{{.*}} = %[[ZERO]] to %[[WHOLE]]
// CHECK: verbatim "INDEPENDENT"
// CHECK: %[[HALF:.*]] = literal "40u"
// CHECK: for %{{.*}} = %[[WHOLE]] to %[[HALF]]
// CHECK: verbatim "INDEPENDENT"
// CHECK: for %{{.*}} = %[[HALF]] to %[[END]]
// CHECK-NOT: for %
func.func @copy(%r: !zq.buffer<43 x words 1>, %a: !zq.buffer<43 x words 1> {zq.range = #zq.range<0, 99>}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 43 : index
  scf.for %i = %c0 to %end step %c1 {
    %x = zq.load %a[%i] * [1] + 0 stage 1 : <43 x words 1>
    zq.store %x, %r[%i] * [1] + 0 stage 2 max 99 : <43 x words 1>
  }
  return
}
