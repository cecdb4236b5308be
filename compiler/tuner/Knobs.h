// Every threshold of the tuner. They trade compile time against the chance of missing a plan.
#pragma once

#include "compiler/tuner/Choose.h"

#include <cstddef>

namespace nttc::tuner {

/// Three layers fill the registers.
constexpr unsigned kMostLayersInASweep = 3;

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
/// For a transform that one function runs several times, and for moves, which have several loops.
constexpr Growth kLavishGrowth{18, ~0U, 16, 1024};

/// A kernel this short is unrolled further, as one on single bits may be.
constexpr int64_t kTinyBytes = 80;
/// So many coefficients are also moved without a loop.
constexpr unsigned kMostStraightMoves = 48;

/// What a kernel may take to wipe its registers and stack.
constexpr int64_t kMostWipeBytes = 128;
/// How much cheaper a caller's wipe can be with other frames than with the best for its saves.
constexpr Cost kWipeSpread{.cycles = 64, .flash = 32};
/// The most that a caller saves by taking in the code of one call.
constexpr Cost kInlineGain{.cycles = 150, .flash = 120, .ram = 16};

/// A sweep that is longer than this is not worth its few percent, nor the time to compile it whole.
constexpr int64_t kMostSweepBytes = 8000;

/// Each of these is how far, in percent, something may lag behind the best and still be followed.
/// A sweep that is counted alone cannot know how narrow its input will be, so estimates err.
constexpr int64_t kEstimateLag = 5;
/// An estimate that is compiled whole, and a strategy that is tried on the best grouping so far.
constexpr int64_t kFinalistLag = 4;
/// The same strategy, by the counts of those sweeps alone.
constexpr int64_t kSweepsLag = 8;
/// A strategy that is tried on one layer, and one that is tried on a whole plain kernel.
constexpr int64_t kProbeLag = 20;
constexpr int64_t kPlainLag = 10;
/// A strategy whose pointwise loop is unrolled, beside another that multiplies in the same way.
constexpr int64_t kRivalLag = 2;
/// A plain transform that is searched for size, where one in a loop is smaller.
constexpr int64_t kLoopLag = 35;
/// The plans that a budget chooses from, each beside the next larger one.
constexpr int64_t kStepLag = 3;
/// A plan that gets the long searches, since they might put it in the lead.
constexpr int64_t kPolishLag = 4;

/// In percent: what larger plans may save beside the smallest, by sharing more of their tables.
constexpr int64_t kSharingGain = 3;

/// The groupings that are compiled whole.
constexpr size_t kFinalists = 4;
/// The groupings whose sweeps are also counted unrolled.
constexpr size_t kUnrolledGroupings = 6;

constexpr bool lags(int64_t figure, int64_t best, int64_t percent) {
  return 100 * figure > (100 + percent) * best;
}

} // namespace nttc::tuner
