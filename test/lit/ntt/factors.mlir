// A prepared factor takes over work from its products, and the proof holds both sides to one form.
// RUN: nttc-opt %s --proof-remember --ntt-prepare-factors > %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: nttc-opt %t.mlir --prove-calls -o /dev/null
// RUN: nttc-opt %s --nttc-lower -o /dev/null
// RUN: sed 's/, 106 :/, 107 :/' %t.mlir | not nttc-opt --prove-calls 2>&1 | FileCheck %s --check-prefix=MAKER
// RUN: sed 's/\[15, 0, 98, 0\]/[98, 0, 15, 0]/' %t.mlir | not nttc-opt --prove-calls 2>&1 | FileCheck %s --check-prefix=MAKER
// RUN: sed 's/, 16 :/, 17 :/' %t.mlir | not nttc-opt --prove-calls 2>&1 | FileCheck %s --check-prefix=TAKER
// RUN: sed 's/%%arg2\[3\]/%%arg2[1]/' %t.mlir | not nttc-opt --prove-calls 2>&1 | FileCheck %s --check-prefix=TAKER
// RUN: sed '/@key/s/i64: 106/i64: 1/; s/, 106 :/, 1 :/' %t.mlir | not nttc-opt --prove-calls 2>&1 | FileCheck %s --check-prefix=FORM
// MAKER: key is not proven: its result differs
// TAKER: row is not proven: its result differs
// FORM: row is not proven: arg2 is a factor in another form than its maker's
#ring = #ntt.ring<n = 4, q = 113>
#transform = #ntt.transform<#ring, root = 15, layers = 1>
!t = !ntt.poly<#transform>
!one = !zq.buffer<4 x words 2>
!two = !zq.buffer<4 x words 2, 2 times>
#residues = #zq.range<0, 112>

// 256^3 is 106 modulo 113.
// CHECK-LABEL: @key
// CHECK-SAME: 2 times> {ntt.prepared = "key", ntt.stored = array<i64: 106, 2>}
// CHECK: %[[MULTIPLE:.*]] = ntt.scale %{{.*}}, 106
// CHECK: %[[POWER:.*]] = ntt.constant [15, 0, 98, 0]
// CHECK: ntt.mul %[[MULTIPLE]], %[[POWER]]
func.func @key(%r: !one {ntt.prepared = "key"}, %s: !one {zq.range = #residues}) {
  %0 = ntt.read %s : !one -> !t
  ntt.write %0, %r max 112 : !t -> !one
  return
}

// The sum is divided once.
// CHECK-LABEL: @row
// CHECK-COUNT-2: ntt.mul {{.*}} wrapped
// CHECK-NEXT: ntt.add
// CHECK-NEXT: ntt.scale %{{.*}}, 16
func.func @row(%r: !one, %a: !one {zq.range = #residues},
               %s: !two {ntt.prepared = "key", zq.range = #residues}) {
  %0 = ntt.read %a : !one -> !t
  %1 = ntt.read %s : !two -> !t
  %2 = ntt.read %s[1] : !two -> !t
  %3 = ntt.mul %0, %1 : !t
  %4 = ntt.mul %0, %2 : !t
  %5 = ntt.add %3, %4 : !t
  ntt.write %5, %r max 112 : !t -> !one
  return
}
