#include "compiler/scheme/ring-lwe/Sampler.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <numbers>

namespace nttc {
namespace {

/// A sample is a signed byte.
constexpr unsigned kLongestTail = 127;

/// Knuth-Yao, after Liu et al. 2015: the tail in standard deviations, the levels of the tree, and
/// those that each of the two tables covers.
constexpr double kTailSigmas = 12;
constexpr unsigned kLevels = 109;
constexpr unsigned kFirstLevels = 8;
constexpr unsigned kNextLevels = 5;
constexpr uint8_t kWalkGoesOn = 0x80;

double sigmaOf(double s) { return s / std::sqrt(2 * std::numbers::pi); }

bool hasLeaf(const Fixed &probability, unsigned level) {
  return probability[kFractionBits - 1 - level];
}

/// Walks `levels` levels from `level` on, by the bits of `path`, highest first.
uint8_t walk(const Magnitudes &tree, unsigned level, unsigned distance, unsigned path,
             unsigned levels) {
  for (unsigned step = 0; step < levels; ++step) {
    distance = (2 * distance) + ((path >> (levels - 1 - step)) & 1);
    for (auto [magnitude, probability] : llvm::enumerate(tree))
      if (hasLeaf(probability, level + step) && distance-- == 0)
        return magnitude;
  }
  return kWalkGoesOn | distance;
}

std::optional<Sampler> knuthYao(const Magnitudes &gaussian, double sigma) {
  auto tail = static_cast<unsigned>(kTailSigmas * sigma);
  if (tail > kLongestTail)
    return std::nullopt;
  Magnitudes tree = cutTail(gaussian, tail);
  for (Fixed &probability : tree)
    probability.clearLowBits(kFractionBits - kLevels);

  SamplerTable first{"first_levels", "Where each random byte leads in the first 8 levels."};
  SamplerTable next{"next_levels", "For each distance, where 5 more random bits lead."};
  for (unsigned path = 0; path < 1U << kFirstLevels; ++path)
    first.bytes.push_back(walk(tree, 0, 0, path, kFirstLevels));
  // The walks that go on have the distances 0, 1, 2 and so on.
  unsigned distances = llvm::count_if(first.bytes, [](uint8_t end) { return end >= kWalkGoesOn; });
  for (unsigned distance = 0; distance < distances; ++distance)
    for (unsigned path = 0; path < 1U << kNextLevels; ++path)
      next.bytes.push_back(walk(tree, kFirstLevels, distance, path, kNextLevels));

  SamplerTable columns{"columns", "The further levels: a bit for each magnitude, lowest first."};
  columns.bytesPerRow = (tail / 8) + 1;
  for (unsigned level = kFirstLevels + kNextLevels; level < kLevels; ++level)
    for (unsigned magnitude = 0; magnitude <= tail; ++magnitude) {
      if (magnitude % 8 == 0)
        columns.bytes.push_back(0);
      if (hasLeaf(tree[magnitude], level))
        columns.bytes.back() |= 1U << (magnitude % 8);
    }

  // A walk that ends in no leaf gives 0.
  tree.front() = fixedOne();
  for (const Fixed &probability : llvm::drop_begin(tree))
    tree.front() -= probability;
  return Sampler{.key = "knuth-yao",
                 .routine = "knuth_yao",
                 .constantTime = false,
                 .magnitudes = tree,
                 .tables = {first, next, columns},
                 .macros = {{"COLUMNS", kLevels - kFirstLevels - kNextLevels}}};
}

Sampler cumulativeTable(const Magnitudes &gaussian, unsigned tail, unsigned bytes) {
  const unsigned lowest = kFractionBits - (8 * bytes);
  const Fixed unit = fixedOne().lshr(8 * bytes);
  SamplerTable table{"thresholds",
                     "The chance of each magnitude or a smaller one, low byte first."};
  table.bytesPerRow = bytes;
  Magnitudes wanted = cutTail(gaussian, tail);
  Magnitudes given;
  Fixed sum = Fixed::getZero(unit.getBitWidth());
  Fixed previous = sum;
  for (const Fixed &probability : llvm::drop_end(wanted)) {
    sum += probability;
    Fixed threshold = llvm::APIntOps::umin(sum + unit.lshr(1), fixedOne() - unit);
    threshold.clearLowBits(lowest);
    for (unsigned byte = 0; byte < bytes; ++byte)
      table.bytes.push_back(threshold.extractBitsAsZExtValue(8, lowest + (8 * byte)));
    given.push_back(threshold - previous);
    previous = threshold;
  }
  given.push_back(fixedOne() - previous);
  return Sampler{.key = "cdt",
                 .routine = "cdt",
                 .magnitudes = given,
                 .tables = {table},
                 .macros = {{"THRESHOLD_BYTES", bytes}},
                 .extraStackBytes = bytes};
}

/// The fewest random bytes, and then the shortest tail, that give the precision.
std::optional<Sampler> cdt(const Magnitudes &gaussian, unsigned precision) {
  const Fixed limit = fixedOne().lshr(precision);
  unsigned shortest = 0;
  for (Fixed beyond = fixedOne() - gaussian[0]; shortest == 0 || beyond.uge(limit);)
    beyond -= gaussian[++shortest];
  // Beyond these, neither the tail nor the rounding adds to the distance any more.
  const unsigned longest = std::min(shortest + 4, kLongestTail);
  const unsigned mostBytes = (precision / 8) + 3;
  for (unsigned bytes = (precision + 7) / 8; bytes <= mostBytes; ++bytes)
    for (unsigned tail = shortest; tail <= longest; ++tail)
      if (Sampler sampler = cumulativeTable(gaussian, tail, bytes);
          statisticalDistance(sampler.magnitudes, gaussian).ult(limit))
        return sampler;
  return std::nullopt;
}

/// The ones among 2k bits, less k, have the variance k / 2.
std::optional<Sampler> binomial(double sigma) {
  auto k = static_cast<unsigned>(std::max(1L, std::lround(2 * sigma * sigma)));
  if (k > kLongestTail)
    return std::nullopt;
  Magnitudes magnitudes(k + 1);
  Fixed probability = fixedOne().lshr(2 * k);
  for (unsigned ones = 0; ones <= k; ++ones) {
    magnitudes[k - ones] = ones == k ? probability : probability * 2;
    probability = (probability * ((2 * k) - ones)).udiv(ones + 1);
  }
  return Sampler{.key = "binomial", .routine = "binomial", .magnitudes = magnitudes};
}

} // namespace

double Sampler::variance() const {
  double sum = 0;
  for (auto [magnitude, probability] : llvm::enumerate(magnitudes))
    sum += static_cast<double>(magnitude * magnitude) * toDouble(probability);
  return sum;
}

unsigned Sampler::tableBytes() const {
  unsigned total = 0;
  for (const SamplerTable &table : tables)
    total += table.bytes.size();
  return total;
}

std::string Sampler::tableSource() const {
  std::string text = "/* The " + key + " sampler's tables. */\n\n#include \"nttc_name_flash.h\"\n";
  for (const SamplerTable &table : tables) {
    std::string symbol = "nttc_name_rlwe_" + table.name;
    text += llvm::formatv("\n/* {0} */\ntable {1}\n{1}:", table.description, symbol);
    for (auto [index, byte] : llvm::enumerate(table.bytes))
      text += llvm::formatv("{0}{1:x2}", index % table.bytesPerRow == 0 ? "\n  .byte " : ", ",
                            static_cast<unsigned>(byte));
    text += llvm::formatv("\n  .size {0}, . - {0}\n  .balign 2\n", symbol);
  }
  return text;
}

llvm::Expected<Sampler> planSampler(const Spec &spec, const RingLweSettings &scheme) {
  const Place place = spec.placeOf(scheme.widthKey);
  if (scheme.s < 1)
    return inputError(place, "noise of s = " + decimal(scheme.s) + " is nearly always zero",
                      "use an s of at least 1 (sigma 0.4); the papers have 11.31 and 12.18");
  auto tooWide = [&](llvm::StringRef remedy) {
    return inputError(
        place, "the tail of noise with s = " + decimal(scheme.s) + " does not fit a signed byte",
        remedy);
  };
  if (scheme.s > 1000)
    return tooWide("lower s; the papers have 11.31 and 12.18");

  Magnitudes gaussian = discreteGaussian(scheme.s);
  std::optional<Sampler> sampler;
  llvm::StringRef remedy;
  switch (scheme.sampler) {
  case RingLweSettings::Sampler::Cdt:
    sampler = cdt(gaussian, scheme.precision);
    remedy = "lower s or scheme.precision";
    break;
  case RingLweSettings::Sampler::KnuthYao:
    sampler = knuthYao(gaussian, sigmaOf(scheme.s));
    remedy = "knuth-yao reaches 12 sigma: use an s of at most 26.7, or sampler = \"cdt\"";
    break;
  case RingLweSettings::Sampler::Binomial:
    sampler = binomial(sigmaOf(scheme.s));
    remedy = "binomial reaches 2 sigma^2: use an s of at most 20, or sampler = \"cdt\"";
    break;
  }
  if (!sampler)
    return tooWide(remedy);
  sampler->log2Distance = std::log2(toDouble(statisticalDistance(sampler->magnitudes, gaussian)));
  return *sampler;
}

} // namespace nttc
