// lut-fold: Seo et al. 2017. Bytes 2 and 3 of the product each have a table. The high bits of the
// sum are then shifted down and folded in, by a power of two that lies near a multiple of q.
#include "compiler/strategies/Strategy.h"

namespace nttc {
namespace {

class LutFold : public ShortProductStrategy {
public:
  using ShortProductStrategy::ShortProductStrategy;

  [[nodiscard]] Num reduceProduct(Num z) const override {
    Num sum = z.low(16) + foldByte((z >> 16).low(8), 16);
    if (bytesOf(z.range().hi) > 3)
      sum = sum + foldByte(z >> 24, 24);
    unsigned kept = narrowestFold(sum.range().hi);
    int64_t weight = centred(powerOfTwo(kept), q);
    Num folded = (sum >> kept) * std::abs(weight);
    return weight < 0 ? sum.low(kept) - folded : sum.low(kept) + folded;
  }

private:
  [[nodiscard]] unsigned narrowestFold(Int largest) const {
    auto width = [&](unsigned kept) {
      return powerOfTwo(kept) + (largest >> kept) * std::abs(centred(powerOfTwo(kept), q));
    };
    return std::ranges::min(llvm::to_vector(llvm::seq(8U, 16U)), {}, width);
  }
};

} // namespace

std::unique_ptr<Strategy> makeLutFold(int64_t q) { return std::make_unique<LutFold>(q); }

} // namespace nttc
