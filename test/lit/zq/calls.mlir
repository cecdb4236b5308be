// RUN: nttc-opt %s --split-input-file --verify-diagnostics --zq-prove-ranges | FileCheck %s
func.func private @double(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 100>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %y = zq.add %x, %x
  zq.store %y, %a[] * [] + 0 stage 1 max 200 : <1 x words 2>
  return
}
// CHECK: @within{{.*}}zq.result = #zq.range<0, 200>
func.func @within(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 50>}) {
  func.call @double(%a) : (!zq.buffer<1 x words 2>) -> ()
  return
}

// -----
func.func private @double(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 100>}) {
  // expected-error @+1 {{assumes values in [0, 100] but finds, across a call, [0, 65535]}}
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %y = zq.add %x, %x
  zq.store %y, %a[] * [] + 0 stage 1 max 200 : <1 x words 2>
  return
}
func.func @too_wide(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 65535>}) {
  func.call @double(%a) : (!zq.buffer<1 x words 2>) -> ()
  return
}

// -----
func.func private @double(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 100>}) {
  // expected-error @+1 {{but finds, across a call, [0, 200]}}
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %y = zq.add %x, %x
  zq.store %y, %a[] * [] + 0 stage 1 max 200 : <1 x words 2>
  return
}
func.func @twice(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 100>}) {
  func.call @double(%a) : (!zq.buffer<1 x words 2>) -> ()
  func.call @double(%a) : (!zq.buffer<1 x words 2>) -> ()
  return
}

// -----
func.func private @double(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 100>}) {
  // expected-error @+1 {{but finds nothing}}
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %y = zq.add %x, %x
  zq.store %y, %a[] * [] + 0 stage 1 max 200 : <1 x words 2>
  return
}
func.func @unwritten(%a: !zq.buffer<1 x words 2>) {
  func.call @double(%a) : (!zq.buffer<1 x words 2>) -> ()
  return
}

// -----
func.func private @double(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 100>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %y = zq.add %x, %x
  zq.store %y, %a[] * [] + 0 stage 1 max 200 : <1 x words 2>
  return
}
// expected-error @+1 {{cannot prove that its result lies in [0, 1]: its bounds are [0, 200]}}
func.func @boastful(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 100>}) attributes {zq.result = #zq.range<0, 1>} {
  func.call @double(%a) : (!zq.buffer<1 x words 2>) -> ()
  return
}

// -----
func.func @endless(%a: !zq.buffer<1 x words 2>) {
  // expected-error @+1 {{cannot prove a recursive call}}
  func.call @endless(%a) : (!zq.buffer<1 x words 2>) -> ()
  return
}
