// montgomery: twiddles are stored times a power of two R, and the product is divided by R.
#include "compiler/strategies/Strategy.h"

namespace nttc {
namespace {

constexpr unsigned kTinyBits = 14;

/// Liu et al. 2017: R is the power of two just above q, and is removed in one step.
class TinyMontgomery : public Strategy {
public:
  using Strategy::Strategy;

  [[nodiscard]] llvm::SmallVector<int64_t> parts(int64_t w, unsigned) const override {
    return {residue(w * powerOfTwo(qBits()), q)};
  }

  [[nodiscard]] Num multiply(Num a, llvm::ArrayRef<Num> parts) const override {
    return divideByRadix(a * parts.front());
  }
  /// The result grows with a / R, so the operand may have only one bit more than q.
  [[nodiscard]] Int operandMax() const override { return powerOfTwo(qBits() + 1) - 1; }

  [[nodiscard]] Num reduceProduct(Num z) const override {
    return divideByRadix(divideByRadix(z) * residue(powerOfTwo(2 * qBits()), q));
  }
  [[nodiscard]] Int productMax() const override { return powerOfTwo(2 * qBits() + 1) - 1; }

private:
  [[nodiscard]] Num divideByRadix(Num z) const {
    Num m = (z.low(qBits()) * negatedInverse(q, qBits())).low(qBits());
    return (z + m * q) >> qBits();
  }
};

/// R has as many bytes as the operand, and is removed a byte at a time.
class WideMontgomery : public Strategy {
public:
  using Strategy::Strategy;

  [[nodiscard]] llvm::SmallVector<int64_t> parts(int64_t w, unsigned operandBytes) const override {
    return {residue(w * powerOfTwo(8 * operandBytes), q)};
  }

  [[nodiscard]] Num multiply(Num a, llvm::ArrayRef<Num> parts) const override {
    Num z = a * parts.front();
    for (unsigned step = bytesOf(a.range().hi); step > 0; --step)
      z = divideBy256(z, q);
    return z;
  }
};

} // namespace

std::unique_ptr<Strategy> makeMontgomery(int64_t q) {
  return bitsOf(q) <= kTinyBits ? std::make_unique<TinyMontgomery>(q) : makeMontgomeryByBytes(q);
}

std::unique_ptr<Strategy> makeMontgomeryByBytes(int64_t q) {
  return std::make_unique<WideMontgomery>(q);
}

} // namespace nttc
