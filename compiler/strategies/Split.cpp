// split: byte i of the operand meets its own multiple of the twiddle, w * 256^(i+1) mod q. The sum
// of these products is only a byte wider than q, and one Montgomery step removes the spare 256.
#include "compiler/strategies/Strategy.h"

namespace nttc {
namespace {

class Split : public Strategy {
public:
  using Strategy::Strategy;

  [[nodiscard]] llvm::SmallVector<int64_t> parts(int64_t w, unsigned operandBytes) const override {
    llvm::SmallVector<int64_t> multiples;
    for (unsigned byte = 0; byte < operandBytes; ++byte)
      multiples.push_back(residue(w * powerOfTwo(8 * (byte + 1)), q));
    return multiples;
  }

  [[nodiscard]] Num multiply(Num a, llvm::ArrayRef<Num> parts) const override {
    Num sum = a.constant(0);
    for (auto [digit, part] : llvm::zip(a.digits(), parts))
      sum = sum + digit * part;
    return divideBy256(sum);
  }
};

} // namespace

std::unique_ptr<Strategy> makeSplit(int64_t q) { return std::make_unique<Split>(q); }

} // namespace nttc
