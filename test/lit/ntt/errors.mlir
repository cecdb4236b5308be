// RUN: nttc-opt %s --split-input-file --verify-diagnostics --ntt-to-zq

// expected-error @+1 {{the root must have order 16}}
#ring = #ntt.ring<n = 8, q = 17, root = 2, layers = 3>

// -----
#ring = #ntt.ring<n = 8, q = 17, root = 3, layers = 3>
func.func @product_of_coefficients(%a: !ntt.poly<#ring, coeff>) {
  // expected-error @+1 {{multiplies transforms}}
  %0 = ntt.mul %a, %a : <#ring, coeff>
  return
}

// -----
#ring = #ntt.ring<n = 8, q = 17, root = 3, layers = 3>
func.func @mixed_domains(%a: !ntt.poly<#ring, coeff>, %b: !ntt.poly<#ring, ntt>) {
  // expected-error @+1 {{requires the same type}}
  %0 = "ntt.add"(%a, %b) : (!ntt.poly<#ring, coeff>, !ntt.poly<#ring, ntt>) -> !ntt.poly<#ring, ntt>
  return
}

// -----
#ring = #ntt.ring<n = 8, q = 17, root = 3, layers = 3>
#other = #ntt.ring<n = 8, q = 17, root = 5, layers = 3>
func.func @another_root(%a: !ntt.poly<#ring, coeff>) {
  // expected-error @+1 {{cannot change the ring}}
  %0 = ntt.forward %a : <#ring, coeff> -> <#other, ntt>
  return
}

// -----
#ring = #ntt.ring<n = 8, q = 17, root = 3, layers = 3>
// expected-error @+1 {{must run each of the 3 layers once}}
func.func @a_layer_short(%a: !zq.buffer<8 x words 2>) attributes {ntt.passes = [{layers = 2}]} {
  %0 = ntt.read %a : !zq.buffer<8 x words 2> -> <#ring, coeff>
  %1 = ntt.forward %0 : <#ring, coeff> -> <#ring, ntt>
  ntt.write %1, %a max 16 : <#ring, ntt> -> !zq.buffer<8 x words 2>
  return
}
