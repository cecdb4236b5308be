// RUN: nttc-opt %s --split-input-file --verify-diagnostics --ntt-to-zq

// expected-error @+2 {{the root must have order 16}}
#ring = #ntt.ring<n = 8, q = 17>
#transform = #ntt.transform<#ring, root = 2, layers = 3>

// -----
#ring = #ntt.ring<n = 8, q = 17>
#transform = #ntt.transform<#ring, root = 3, layers = 3>
func.func @product_of_coefficients(%a: !ntt.poly<#ring>) {
  // expected-error @+1 {{multiplies transforms}}
  %0 = ntt.mul %a, %a : <#ring>
  return
}

// -----
#ring = #ntt.ring<n = 8, q = 17>
#transform = #ntt.transform<#ring, root = 3, layers = 3>
func.func @mixed_domains(%a: !ntt.poly<#ring>, %b: !ntt.poly<#transform>) {
  // expected-error @+1 {{requires the same type}}
  %0 = "ntt.add"(%a, %b) : (!ntt.poly<#ring>, !ntt.poly<#transform>) -> !ntt.poly<#transform>
  return
}

// -----
#ring = #ntt.ring<n = 8, q = 17>
#transform = #ntt.transform<#ring, root = 3, layers = 3>
#other = #ntt.ring<n = 8, q = 17, wrap = cyclic>
#other_ntt = #ntt.transform<#other, root = 2, layers = 3>
func.func @another_ring(%a: !ntt.poly<#ring>) {
  // expected-error @+1 {{cannot change the ring}}
  %0 = ntt.forward %a : <#ring> -> <#other_ntt>
  return
}

// -----
#ring = #ntt.ring<n = 8, q = 17>
#transform = #ntt.transform<#ring, root = 3, layers = 3>
// expected-error @+1 {{must run each of the 3 layers once}}
func.func @a_layer_short(%a: !zq.buffer<8 x words 2>) attributes {ntt.plan = [#ntt.sweep<layers = 2, twiddles = streamed>]} {
  %0 = ntt.read %a : !zq.buffer<8 x words 2> -> <#ring>
  %1 = ntt.forward %0 : <#ring> -> <#transform>
  ntt.write %1, %a max 16 : <#transform> -> !zq.buffer<8 x words 2>
  return
}

// -----
// expected-error @+2 {{to be one of: hoisted, streamed, inlined}}
// expected-error @+1 {{failed to parse}}
func.func private @mistyped() attributes {ntt.plan = [#ntt.sweep<layers = 3, twiddles = hoistd>]}

// -----
// expected-error @+1 {{ntt.plan is unknown here, or cannot be}}
func.func private @untyped() attributes {ntt.plan = [{layers = 3, twiddles = "hoistd"}]}

// -----
// expected-error @+1 {{ntt.plans is unknown here}}
func.func private @misnamed() attributes {ntt.plans = #ntt.pointwise<unroll = 1>}

// -----
// expected-error @+1 {{unroll must be at least 1}}
func.func private @odd() attributes {ntt.plan = #ntt.pointwise<unroll = 0>}

// -----
// expected-error @+1 {{no strategy 'lut' applies to q = 65537}}
func.func private @wide() attributes {zq.arithmetic = #zq.arithmetic<q = 65537, strategy = "lut", width = 3>}

// -----
// expected-error @+1 {{argument 0 cannot hold [0, 65536]}}
func.func private @overfull(!zq.buffer<8 x words 2> {zq.range = #zq.range<0, 65536>})
