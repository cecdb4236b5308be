// RUN: nttc-opt %s --split-input-file --verify-diagnostics --zq-prove-ranges
// A loop over layers has one bound, which must hold on entry and after each butterfly.

func.func @grows(%a: !zq.buffer<4 x words 2> {zq.range = #zq.range<0, 16>}) {
  zq.layers 2 from 1 x 2 on %a stage 1 max 100 : <4 x words 2> {
  ^bb0(%low: index, %high: index, %row: index):
    %x = zq.load %a[%low] * [1] + 0 stage 1 : <4 x words 2>
    %y = zq.add %x, %x
    // expected-error @+1 {{cannot prove that the stored value lies in [0, 100]: its bounds are [0, 200]}}
    zq.store %y, %a[%high] * [1] + 0 stage 1 max 65535 : <4 x words 2>
  }
  return
}

// -----
func.func @wide_on_entry(%a: !zq.buffer<4 x words 2> {zq.range = #zq.range<0, 101>}) {
  // expected-error @+1 {{assumes values in [0, 100] but finds [0, 101]}}
  zq.layers 2 from 1 x 2 on %a stage 1 max 100 : <4 x words 2> {
  ^bb0(%low: index, %high: index, %row: index):
  }
  return
}

// -----
func.func @too_many_layers(%a: !zq.buffer<4 x words 2>) {
  // expected-error @+1 {{blocks that its layers cannot halve or join}}
  zq.layers 3 from 1 x 2 on %a stage 1 max 100 : <4 x words 2> {
  ^bb0(%low: index, %high: index, %row: index):
  }
  return
}

// -----
func.func @past_the_end(%a: !zq.buffer<4 x words 2>) {
  // expected-error @+1 {{must cover a buffer that is not packed}}
  zq.layers 2 from 1 x 4 on %a stage 1 max 100 : <4 x words 2> {
  ^bb0(%low: index, %high: index, %row: index):
  }
  return
}
