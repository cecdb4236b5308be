#include "compiler/ntt/Linear.h"

#include "compiler/math/Modular.h"
#include "compiler/ntt/ExactSums.h"

using namespace mlir;

namespace nttc::ntt {

/// Two masked subtractions take so many times q down to q.
constexpr int64_t kFewMultiples = 4;

/// Modulo a power of two one mask ends a sum of any length, and selection computes no byte above
/// it.
bool Linear::isNarrow(Interval range) const {
  constexpr Int kLongestSum = powerOfTwo(48);
  return range.hi - range.lo < (llvm::isPowerOf2_64(q) ? kLongestSum : q - 1);
}

Value Linear::forModularOps(const Addend &a) {
  if (!a.range || !isa<zq::AddOp, zq::SubOp, zq::MulOp>(a.value.getDefiningOp()))
    return a.value;
  return ExactSums(nest, q).end({a.value, *a.range}, *a.range);
}

Addend Linear::add(Addend a, Addend b) {
  if (a.isNegated && !b.isNegated)
    std::swap(a, b);
  const bool subtracts = a.isNegated != b.isNegated;
  if (a.range && b.range && isNarrow(*a.range + *b.range)) {
    if (subtracts)
      return {nest.create<zq::SubOp>(a.value, b.value), *a.range - *b.range};
    return {nest.create<zq::AddOp>(a.value, b.value), *a.range + *b.range, a.isNegated};
  }
  Value lhs = forModularOps(a);
  Value rhs = a.value == b.value ? lhs : forModularOps(b);
  if (subtracts)
    return {nest.create<zq::ModSubOp>(lhs, rhs)};
  return {nest.create<zq::ModAddOp>(lhs, rhs), std::nullopt, a.isNegated};
}

Addend Linear::scale(Addend a, int64_t factor) {
  factor = centred(residue(a.isNegated ? -factor : factor, q), q);
  a.isNegated = factor < 0;
  const int64_t size = std::abs(factor);
  if (size == 1 || size == 2)
    return size == 1 ? a : add(a, a);
  // A product would first have to be made positive.
  if (size == 3 && 256 % q != 0 && a.range && a.range->lo < 0 &&
      isNarrow(*a.range * Interval::of(3)))
    return add(add(a, a), a);
  const bool isByte = a.range && a.range->hi - a.range->lo <= 255;
  // A short factor makes a short product, which is cheaper to reduce than to avoid.
  if (size > 255 && !isByte)
    return {nest.create<zq::MulTwiddleOp>(forModularOps(a), nest.twiddle(residue(factor, q)),
                                          zq::RangeAttr())};
  if (!a.range)
    return {nest.create<zq::ModMulOp>(a.value, nest.constant(size)), std::nullopt, a.isNegated};

  // Only what is not negative is multiplied. Modulo 256 or less, a signed byte is as good unsigned.
  if (256 % q == 0 && a.range->lo < 0 && !a.range->isPoint()) {
    const Interval byte{0, 255};
    a = {ExactSums(nest, q).end({a.value, *a.range}, byte), byte, a.isNegated};
  }
  const Int least = std::min<Int>(a.range->lo, 0);
  Addend raised{a.value, *a.range - Interval::of(least)};
  if (least != 0)
    raised.value = nest.create<zq::AddOp>(a.value, nest.constant(-least));
  Addend product{.range = *raised.range * Interval::of(size)};
  if (size != 0 && isNarrow(*product.range))
    product.value = nest.create<zq::MulOp>(raised.value, nest.constant(size));
  // Beside a q that is as short, that product is not.
  else if (q <= 255 && !llvm::isPowerOf2_64(q) && raised.range->hi <= 255 &&
           product.range->hi > kFewMultiples * q)
    product = {nest.create<zq::MulTwiddleOp>(forModularOps(raised),
                                             nest.twiddle(residue(factor, q)), zq::RangeAttr()),
               std::nullopt, a.isNegated};
  else if (size > 255)
    product = {nest.create<zq::ModMulOp>(forModularOps(raised), nest.constant(residue(factor, q))),
               std::nullopt, a.isNegated};
  else
    product = {nest.create<zq::ModMulOp>(forModularOps(raised), nest.constant(size))};
  if (least != 0)
    product = add(product, constant(product.range ? least * size : residue(least * size, q)));
  return a.isNegated ? product.negated() : product;
}

Addend Linear::settle(Addend a) {
  if (a.isNegated)
    a = add(constant(0), a);
  return {forModularOps(a), a.range};
}

} // namespace nttc::ntt
