// RUN: nttc-opt %s --split-input-file --verify-diagnostics --zq-prove-ranges
// Each way in which a kernel could overflow, or rely on a bound that does not hold, is refused.

func.func @one_too_many(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 32768>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %y = zq.add %x, %x
  // expected-error @+1 {{cannot prove that the stored value lies in [0, 65535]: its bounds are [0, 65536]}}
  zq.store %y, %a[] * [] + 0 stage 1 max 65535 : <1 x words 2>
  return
}

// -----
func.func @short_table(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 3>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  // expected-error @+1 {{cannot prove that an operand lies in [0, 2]}}
  %y = zq.lookup "t"[%x] [4, 5, 6]
  return
}

// -----
func.func @negative_factor(%a: !zq.buffer<1 x signed 1> {zq.range = #zq.range<-1, 1>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x signed 1>
  // expected-error @+1 {{cannot prove that a factor lies in}}
  %y = zq.mul %x, %x
  return
}

// -----
func.func @outside_domain(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 256>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  // expected-error @+1 {{cannot prove that the operand lies in [0, 255]}}
  %y = zq.routine "same" as "reduction" (%x) for <0, 255> {
  ^bb0(%v: !zq.int):
    zq.yield %v
  }
  return
}

// -----
func.func @stale_bound(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 16>}) {
  %big = zq.constant 60000
  zq.store %big, %a[] * [] + 0 stage 1 max 65535 : <1 x words 2>
  // expected-error @+1 {{assumes stage 0 but finds stage 1}}
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  return
}

// -----
func.func @growing_bound(%a: !zq.buffer<1 x words 2> {zq.range = #zq.range<0, 16>}) {
  %x = zq.load %a[] * [] + 0 stage 0 : <1 x words 2>
  %y = zq.add %x, %x
  // expected-error @+1 {{cannot prove that the stored value lies in [0, 16]}}
  zq.store %y, %a[] * [] + 0 stage 0 max 65535 : <1 x words 2>
  return
}

// -----
func.func @past_the_end(%a: !zq.buffer<8 x words 2>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  scf.for %i = %zero to %four step %one {
    // expected-error @+1 {{reaches element 8 of 8}}
    %x = zq.load %a[%i] * [2] + 2 stage 0 : <8 x words 2>
  }
  return
}

// -----
func.func @still_modular() {
  %x = zq.constant 1
  // expected-error @+1 {{has no bounds; run zq-place-reductions}}
  %y = zq.mod_add %x, %x
  return
}
