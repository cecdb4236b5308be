// The same code on each core family: cycles, stack, calls and far tables.
// RUN: sed 's/PART/"atmega1284p"/' %s | nttc-opt --avr-lower --avr-emit -o /dev/null | FileCheck %s --check-prefixes=CHECK,MEGA,NEAR
// RUN: sed 's/PART/"atmega2560", avr.far/' %s | nttc-opt --avr-lower --avr-emit -o /dev/null | FileCheck %s --check-prefixes=CHECK,LARGE
// RUN: sed 's/PART/"atmega4809"/' %s | nttc-opt --avr-lower --avr-emit -o /dev/null | FileCheck %s --check-prefixes=CHECK,XT,NEAR
// RUN: sed 's/PART/"atmega88p"/' %s | nttc-opt --avr-lower --avr-emit -o /dev/null | FileCheck %s --check-prefix=SMALL
// RUN: sed 's/PART/"z80"/' %s | not nttc-opt --avr-lower 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: no such part: "z80"

module attributes {avr.mcu = PART} {
  // movw, st, ret.
  // MEGA: 7 cycles and 2 bytes of stack
  // LARGE: 8 cycles and 3 bytes of stack
  // XT: 6 cycles and 2 bytes of stack
  // CHECK-NOT: .global clear
  func.func private @clear(%p: !avr.address) {
    %zero = avr.const 0
    avr.write %zero, %p[] strides [] offset 0
    return
  }

  // MEGA: 304 bytes of stack
  // CHECK: .global scratch
  // CHECK: cli
  // CHECK-NEXT: out 0x3d
  // CHECK-NEXT: out 0x3e
  // CHECK-NEXT: out 0x3f
  // CHECK: {{ }}call clear
  // SMALL: rcall clear
  func.func @scratch() {
    %frame = avr.frame 300
    avr.call @clear(%frame)
    return
  }

  // NEAR: {{ }}lpm
  // NEAR: .reloc ., R_AVR_8_HLO8, table+1
  // LARGE: hh8(table+1)
  // LARGE-NEXT: out 0x3b
  // LARGE-NEXT: elpm
  // LARGE: out 0x3b, r1
  // LARGE-NOT: .reloc
  avr.table @table [1, 2]
  func.func @fetch(%p: !avr.address) {
    %v = avr.read_flash @table[] strides [] offset 1
    avr.write %v, %p[] strides [] offset 0
    return
  }
}
