// Every threshold of the tuner. They trade compile time against the chance of missing a plan.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nttc::tuner {

/// What is left of 32 registers beside r0, r1, zero, a pointer and a counter.
constexpr unsigned kDataRegisters = 26;
/// Three layers fill those registers.
constexpr unsigned kMostLayersInASweep = 3;
/// Saving and restoring registers, which a whole transform does only once.
constexpr int64_t kPrologueBytes = 50;

/// Without a budget, a kernel stays within this much flash for each byte of q.
constexpr int64_t kFlashPerByteOfQ = 4000;
/// A transform that one function runs once comes on top of the library's, and gets less.
constexpr int64_t kStepFlashPerByteOfQ = 3000;
/// Past that, a byte costs this many cycles: long transforms exceed it with tables alone.
constexpr int64_t kCyclesPerExcessByte = 8;

/// How far code is multiplied out.
struct Growth {
  /// The blocks of a sweep that may each have their own code, and the butterflies in all of them.
  unsigned inlinedBlocks;
  unsigned inlinedButterflies;
  /// A pointwise loop is unrolled up to so many values, until it passes so many bytes.
  unsigned unroll;
  int64_t unrolledBytes;
};
constexpr Growth kUsualGrowth{12, 90, 8, 256};
/// Where a budget says that flash is there to be spent.
constexpr Growth kLavishGrowth{18, ~0U, 16, 1024};

/// Each of these is how far, in percent, something may lag behind the best and still be followed.
/// A sweep that is counted alone cannot know how narrow its input will be, so estimates err.
constexpr int64_t kEstimateLag = 5;
/// An estimate that is compiled whole, and a strategy that is tried on the best grouping so far.
constexpr int64_t kFinalistLag = 4;
/// A strategy that is tried on one layer, and one that is tried on a whole plain kernel.
constexpr int64_t kProbeLag = 20;
constexpr int64_t kPlainLag = 10;
/// Under a budget: a strategy that is searched for itself, and a plan that gets the long searches.
constexpr int64_t kStrategyLag = 8;
constexpr int64_t kPolishLag = 4;

/// The groupings that are compiled whole, and the points taken between the smallest and fastest.
constexpr size_t kFinalists = 4;
constexpr size_t kSpread = 8;

constexpr bool lags(int64_t figure, int64_t best, int64_t percent) {
  return 100 * figure > (100 + percent) * best;
}

} // namespace nttc::tuner
