// split: byte i of the operand meets its own multiple of the twiddle, w * 256^(i+1) mod q. The sum
// of these products is only a byte wider than q, and one Montgomery step removes the spare 256.
#include "compiler/strategies/Strategy.h"

namespace nttc {
namespace {

/// The Montgomery step is short if q is 1 modulo its radix. Where q - 1 lacks a zero bit or two for
/// a radix of 256, the parts can supply them. Each bit doubles the bound of a product, so this pays
/// only while the bytes of q hold two products and a reduced value.
unsigned paddingFor(int64_t q) {
  unsigned missing = 8 - std::min(8, std::countr_zero(static_cast<uint64_t>(q - 1)));
  Int productWidth = (1 + (bytesOf(q) << missing)) * q;
  return missing <= 2 && 2 * productWidth + 2 * q <= maxOfBytes(bytesOf(q)) ? missing : 0;
}

class Split : public Strategy {
public:
  explicit Split(int64_t q) : Strategy(q), padding(paddingFor(q)) {}

  [[nodiscard]] llvm::SmallVector<int64_t> parts(int64_t w, unsigned operandBytes) const override {
    llvm::SmallVector<int64_t> multiples;
    for (unsigned byte = 0; byte < operandBytes; ++byte)
      multiples.push_back(residue(w * powerOfTwo(8 * (byte + 1) - padding), q) << padding);
    return multiples;
  }

  [[nodiscard]] Num multiply(Num a, llvm::ArrayRef<Num> parts) const override {
    Num sum = a.constant(0);
    for (auto [digit, part] : llvm::zip(a.digits(), parts))
      sum = sum + digit * part;
    if (padding == 0)
      return divideBy256(sum, q);
    return (sum >> 8) - (sum.low(8) >> padding) * (q >> (8 - padding));
  }

private:
  /// The zero bits at the bottom of each part.
  unsigned padding;
};

} // namespace

std::unique_ptr<Strategy> makeSplit(int64_t q) { return std::make_unique<Split>(q); }

} // namespace nttc
