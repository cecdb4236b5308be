// RUN: nttc-opt %s --avr-schedule | FileCheck %s

// CHECK-LABEL: @dead
// CHECK-NEXT: return
func.func @dead(%p: !avr.address) {
  %frame = avr.frame 16
  %v = avr.read %p[] strides [] offset 0
  %r, %carry = avr.lsl %v
  return
}

// The pointer crosses the gap twice, where the selected order would cross it four times.
// CHECK-LABEL: @there_and_back
// CHECK: avr.read {{.*}} offset 100
// CHECK-NEXT: avr.read {{.*}} offset 0
// CHECK: avr.write {{.*}} offset 0
// CHECK-NEXT: avr.write {{.*}} offset 100
func.func @there_and_back(%p: !avr.address) {
  avr.loop 50 { ^bb0(%i: index):
    %y = avr.read %p[%i] strides [1] offset 100
    %x = avr.read %p[%i] strides [1] offset 0
    %difference, %borrow = avr.sub %x, %y
    avr.write %difference, %p[%i] strides [1] offset 100
    %sum, %carry = avr.add %x, %y
    avr.write %sum, %p[%i] strides [1] offset 0
  }
  return
}

// Two arguments may be one buffer, so their accesses keep their order.
// CHECK-LABEL: @may_alias
// CHECK: avr.write {{.*}} offset 100
// CHECK: avr.write {{.*}} offset 0
func.func @may_alias(%p: !avr.address, %q: !avr.address) {
  avr.loop 50 { ^bb0(%i: index):
    %y = avr.read %p[%i] strides [1] offset 100
    %x = avr.read %p[%i] strides [1] offset 0
    avr.write %x, %q[%i] strides [1] offset 100
    avr.write %y, %p[%i] strides [1] offset 0
  }
  return
}

// The second coefficient starts in the plane where the first ended.
// CHECK-LABEL: @planes
// CHECK: avr.read {{.*}} offset 0
// CHECK-NEXT: avr.read {{.*}} offset 256
// CHECK: avr.read {{.*}} offset 257
// CHECK-NEXT: avr.read {{.*}} offset 1{{$}}
func.func @planes(%p: !avr.address, %q: !avr.address) {
  %a0 = avr.read %p[] strides [] offset 0
  %a1 = avr.read %p[] strides [] offset 256
  %a = avr.eor %a0, %a1
  avr.write %a, %q[] strides [] offset 0
  %b0 = avr.read %p[] strides [] offset 1
  %b1 = avr.read %p[] strides [] offset 257
  %b = avr.eor %b0, %b1
  avr.write %b, %q[] strides [] offset 1
  return
}
