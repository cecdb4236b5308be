// The lost carry of 8cb9784. x + y is kept in one byte, since that is all of x + y - 200. Selection
// once put it in that term's place in a longer sum, as below, and so dropped its carry.
// RUN: not nttc-opt %s --prove-selection 2>&1 | FileCheck %s
// CHECK: error: lost is not proven: the instructions for a partial sum do not compute it
// CHECK-NEXT: %12 = proof.sum(%result, %11)

// Today's selection is proven on the same ops.
// RUN: sed -n '/^  module @proof/,/^  }/p' %s | sed '1d;$d' | nttc-opt --proof-remember --zq-to-avr=hints --prove-selection -o /dev/null
module {
  func.func @lost(%arg0: !avr.address, %arg1: !avr.address) {
    %0 = avr.read %arg1[] strides [] offset 0
    %1 = proof.digits(%0) of 0
    %2 = avr.read %arg1[] strides [] offset 1
    %3 = proof.digits(%2) of 1
    %4 = proof.constant 0
    %5 = proof.sum(%0) is %4 plus [%1] at 0
    %result, %carryOut = avr.add %0, %2
    %6 = proof.sum(%result) is %5 plus [%3] at 0
    %7 = proof.digits(%result) of 2
    %8 = avr.read %arg1[] strides [] offset 2
    %9 = proof.digits(%8) of 3
    %10 = proof.constant 0
    %11 = proof.byte 0
    %12 = proof.sum(%result, %11) is %10 plus [%7] at 0
    %result_0, %carryOut_1 = avr.add %result, %8
    %13 = avr.const 0
    %14 = avr.const 0
    %result_2, %carryOut_3 = avr.adc %13, %14, %carryOut_1
    %15 = proof.sum(%result_0, %result_2) is %12 plus [%9] at 0
    %result_4, %carryOut_5 = avr.subi %result_0, 200
    %result_6, %carryOut_7 = avr.sbci %result_2, 0, %carryOut_5
    %16 = proof.constant -200
    %17 = proof.sum(%result_4, %result_6) is %15 plus [%16] at 0
    %18 = proof.digits(%result_4, %result_6) of 6
    avr.comment "  store: [100, 400]"
    %19 = proof.digits(%result_4, %result_6) of 7
    avr.write %result_4, %arg0[] strides [] offset 0
    avr.write %result_6, %arg0[] strides [] offset 1
    return
  }
  module @proof.remembered {
    func.func @lost(%arg0: !zq.buffer<1 x words 2>, %arg1: !zq.buffer<3 x words 1> {zq.range = #zq.range<100, 200>}) attributes {zq.result = #zq.range<100, 400>} {
      %0 = zq.load %arg1[] * [] + 0 stage 1 {zq.range = #zq.range<100, 200>} : <3 x words 1>
      %1 = zq.load %arg1[] * [] + 1 stage 1 {zq.range = #zq.range<100, 200>} : <3 x words 1>
      %2 = zq.add %0, %1 {zq.range = #zq.range<200, 400>}
      %3 = zq.load %arg1[] * [] + 2 stage 1 {zq.range = #zq.range<100, 200>} : <3 x words 1>
      %4 = zq.constant -200
      %5 = zq.add %2, %4 {zq.range = #zq.range<0, 200>}
      %6 = zq.add %5, %3 {zq.range = #zq.range<100, 400>}
      zq.store %6, %arg0[] * [] + 0 stage 2 max 65535 : <1 x words 2>
      return
    }
  }
}
