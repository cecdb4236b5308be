// RUN: nttc-opt %s --zq-outline-copies | FileCheck %s

// CHECK: func.func private @[[UNPACK:.*]](%arg0: !zq.buffer<8 x words 2>, %arg1: !zq.buffer<8 x bits 13>
// CHECK-COUNT-8: zq.store {{.*}} max 8191
// CHECK-NOT: func.func private
// CHECK-LABEL: @twice
// CHECK-COUNT-2: zq.copy {{.*}} by @[[UNPACK]]
func.func @twice(%a: !zq.buffer<16 x bits 13>) {
  %t = zq.scratch : <16 x words 2>
  zq.copy 8 stage 0 [] from %a * [] + 0 to %t * [] + 0 : <16 x bits 13>, <16 x words 2>
  zq.copy 8 stage 0 [] from %a * [] + 8 to %t * [] + 8 : <16 x bits 13>, <16 x words 2>
  return
}
