// The one rule that chooses among plans, whole libraries and a scheme's variants.
// docs/spec.md states it for users, under "Budgets".
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace nttc::tuner {

/// The rate of exchange: code grows by at most this many bytes to save one cycle.
constexpr int64_t kBytesPerCycle = 4;

constexpr int64_t kNoLimit = std::numeric_limits<int32_t>::max();

struct Cost {
  int64_t cycles = 0;
  int64_t flash = 0;
  int64_t ram = 0;
};

struct Limits {
  bool optimizeSize = false;
  /// These must hold.
  int64_t flashBudget = kNoLimit;
  int64_t ramBudget = kNoLimit;
  /// These hold if they can.
  int64_t flash = kNoLimit;
  int64_t ram = kNoLimit;

  bool operator==(const Limits &) const = default;
};

/// Cycles and flash as one figure, in bytes.
constexpr int64_t price(const Cost &cost) { return cost.cycles * kBytesPerCycle + cost.flash; }

/// The index of the candidate to take, of at least one. For size, it has the least flash within the
/// limits. For speed, it is the `favourite`, or else the fastest within them. The favourite is the
/// candidate with the lowest price, unless the caller names one.
///
/// Where no candidate meets a limit, the nearest is taken, so the caller must compare the result
/// with its budgets. Budgets of the result's own figures are then met.
size_t choose(std::span<const Cost> candidates, const Limits &limits,
              std::optional<size_t> favourite = std::nullopt);

/// The same where the favourite is no candidate, and only its cycles are known.
size_t chooseBehind(std::vector<Cost> candidates, const Limits &limits, int64_t favouriteCycles);

} // namespace nttc::tuner
