// barrett: each twiddle comes with its quotient w / q as a binary fraction, which gives the
// multiple of q to take from the product. Only the low bytes of the product are ever computed.
#include "compiler/strategies/Strategy.h"

namespace nttc {
namespace {

class Barrett : public Strategy {
public:
  using Strategy::Strategy;

  [[nodiscard]] llvm::SmallVector<int64_t> parts(int64_t w, unsigned operandBytes) const override {
    if (llvm::isPowerOf2_64(q))
      return {w};
    return {w, static_cast<int64_t>(w * powerOfTwo(8 * operandBytes) / q)};
  }

  [[nodiscard]] Num multiply(Num a, llvm::ArrayRef<Num> parts) const override {
    if (llvm::isPowerOf2_64(q))
      return (a * parts[0]) & (q - 1);
    Num quotient = (a * parts[1]) >> (8 * bytesOf(a.range().hi));
    return a * parts[0] - quotient * q;
  }

  [[nodiscard]] bool relatesParts() const override { return !llvm::isPowerOf2_64(q); }
};

} // namespace

std::unique_ptr<Strategy> makeBarrett(int64_t q) { return std::make_unique<Barrett>(q); }

} // namespace nttc
