// The discrete Gaussian in fixed point. Integers alone are used, so every host gets the same
// tables.
#pragma once

#include "llvm/ADT/APInt.h"

#include <string>
#include <vector>

namespace nttc {

/// A non-negative number with `kFractionBits` bits after the point, and room for a product.
using Fixed = llvm::APInt;
constexpr unsigned kFractionBits = 384;

Fixed fixedOne();

/// The probability of each magnitude, from 0 up. Both signs are equally likely.
using Magnitudes = std::vector<Fixed>;

/// The shortest decimal that reads back as `value`: what a spec's author wrote.
std::string decimal(double value);

/// The distribution with weights exp(-pi x^2 / s^2), until they vanish. `s` is from 1 to 1000.
Magnitudes discreteGaussian(double s);

/// The distribution given that the magnitude is at most `tail`.
Magnitudes cutTail(const Magnitudes &whole, unsigned tail);

Fixed statisticalDistance(const Magnitudes &a, const Magnitudes &b);

double toDouble(const Fixed &value);

} // namespace nttc
