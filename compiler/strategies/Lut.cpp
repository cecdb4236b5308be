// lut: the combined tables of Seo et al. 2020. The first table folds byte 2 of the product into its
// low half. The second folds byte 3 and whatever of that sum is longer than q, in one look-up.
#include "compiler/strategies/Strategy.h"

namespace nttc {
namespace {

class Lut : public ShortProductStrategy {
public:
  using ShortProductStrategy::ShortProductStrategy;

  [[nodiscard]] Num reduceProduct(Num z) const override {
    unsigned kept = std::max(qBits(), 8U);
    Num sum = z.low(16) + foldByte((z >> 16).low(8), 16);
    // The sum's spare bits stay where they are in their byte, and byte 3 fits below them.
    Num index = ((sum >> 8) & (512 - powerOfTwo(kept - 8))) + (z >> 24);
    auto entry = [&](int64_t bits) {
      Int top = bits % powerOfTwo(kept - 8);
      return residue((top << 24) + ((bits - top) << 8), q);
    };
    return sum.low(kept) + index.lookup("combined", 512, entry);
  }
};

} // namespace

std::unique_ptr<Strategy> makeLut(int64_t q) { return std::make_unique<Lut>(q); }

} // namespace nttc
