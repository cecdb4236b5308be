// Each stage prints and parses again, and the result assembles and links with both toolchains.
// RUN: nttc-opt %s --avr-schedule | nttc-opt --avr-assign-pointers | nttc-opt --avr-allocate \
// RUN:   | nttc-opt --avr-insert-frame | nttc-opt --avr-relax-branches \
// RUN:   | nttc-opt --avr-check-allocation --avr-emit -o /dev/null > %t.S
// RUN: FileCheck %s < %t.S
// RUN: avr-gcc -mmcu=atmega1284p -nostartfiles %t.S -o %t.elf
// RUN: clang-22 --target=avr -mmcu=atmega1284p -Wno-avr-rtlib-linking-quirks -c %t.S -o %t.o

// A butterfly needs three moves: two for products that leave r1:r0, and one for the copy of x.
// CHECK: // One layer.
// CHECK: .section .text.layer,"ax",@progbits
// CHECK: // ==== layer 1 ====
// CHECK: .Llayer_2: // 8 turns of 45 cycles
// CHECK-NOT: mov
// CHECK: movw r{{[0-9]+}}, r0
// CHECK-NOT: mov
// CHECK: mov{{w?}} r{{[0-9]+}}, r0
// CHECK-NOT: mov
// CHECK: movw
// CHECK-NOT: mov
// CHECK: brne .Llayer_2
// CHECK: cpi r30, lo8(twiddles+8)
// CHECK: clr r1
// CHECK: ret
// CHECK: .section .progmem.gcc_twiddles,"a",@progbits
avr.table @twiddles [1, 2, 3, 4, 5, 6, 7, 8]
func.func @layer(%p: !avr.address) attributes {doc = ["One layer."]} {
  avr.sweep "layer 1" butterflies 16 coefficients 32
  avr.loop 2 { ^bb0(%block: index):
    %w0 = avr.read_flash @twiddles[%block] strides [4] offset 0
    %w1 = avr.read_flash @twiddles[%block] strides [4] offset 1
    %w2 = avr.read_flash @twiddles[%block] strides [4] offset 2
    %w3 = avr.read_flash @twiddles[%block] strides [4] offset 3
    avr.loop 8 { ^bb0(%i: index):
      %zero = avr.const 0
      %q1 = avr.const 30
      %y0 = avr.read %p[%block, %i] strides [32, 2] offset 16
      %y1 = avr.read %p[%block, %i] strides [32, 2] offset 17
      %a:3 = avr.mul %y0, %w1
      %b:3 = avr.mul %y0, %w0
      %s1:2 = avr.add %a#0, %b#1
      %s2:2 = avr.adc %a#1, %zero, %s1#1
      %c:3 = avr.mul %y1, %w2
      %t0:2 = avr.add %b#0, %c#0
      %t1:2 = avr.adc %s1#0, %c#1, %t0#1
      %t2:2 = avr.adc %s2#0, %zero, %t1#1
      %d:3 = avr.mul %y1, %w3
      %u1:2 = avr.add %t1#0, %d#0
      %u2:2 = avr.adc %t2#0, %d#1, %u1#1
      %e:3 = avr.mul %t0#0, %q1
      %v0:2 = avr.sub %u1#0, %e#0
      %v1:2 = avr.sbc %u2#0, %e#1, %v0#1
      %x0 = avr.read %p[%block, %i] strides [32, 2] offset 0
      %x1 = avr.read %p[%block, %i] strides [32, 2] offset 1
      %m0:2 = avr.sub %x0, %v0#0
      %m1:2 = avr.sbc %x1, %v1#0, %m0#1
      %n0:2 = avr.add %x0, %v0#0
      %n1:2 = avr.adc %x1, %v1#0, %n0#1
      avr.write %n0#0, %p[%block, %i] strides [32, 2] offset 0
      avr.write %n1#0, %p[%block, %i] strides [32, 2] offset 1
      avr.write %m0#0, %p[%block, %i] strides [32, 2] offset 16
      avr.write %m1#0, %p[%block, %i] strides [32, 2] offset 17
    }
  }
  return
}
