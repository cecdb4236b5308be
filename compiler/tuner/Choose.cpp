#include "compiler/tuner/Choose.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace nttc::tuner {
namespace {

/// Where a default limit on RAM is missed anyway, a few saved registers are not worth any speed.
constexpr int64_t kRamSlack = 32;

} // namespace

size_t choose(std::span<const Cost> candidates, const Limits &limits,
              std::optional<size_t> favourite) {
  std::vector<size_t> left(candidates.size());
  std::iota(left.begin(), left.end(), 0);
  auto least = [&](auto figure) {
    return std::ranges::min(left, {}, [&](size_t index) { return figure(candidates[index]); });
  };
  auto keepWithin = [&](int64_t Cost::*figure, int64_t limit, int64_t slack = 0) {
    int64_t nearest = candidates[least([&](const Cost &cost) { return cost.*figure; })].*figure;
    if (nearest > limit)
      limit = nearest + slack;
    std::erase_if(left, [&](size_t index) { return candidates[index].*figure > limit; });
  };

  size_t first = favourite.value_or(
      least([](const Cost &cost) { return std::pair(price(cost), cost.flash); }));
  keepWithin(&Cost::ram, limits.ramBudget);
  keepWithin(&Cost::flash, limits.flashBudget);
  if (limits.optimizeSize)
    return least([](const Cost &cost) { return std::pair(cost.flash, cost.cycles); });
  keepWithin(&Cost::ram, limits.ram, kRamSlack);
  keepWithin(&Cost::flash, limits.flash);
  if (std::ranges::find(left, first) != left.end())
    return first;
  // One that is faster than the favourite comes last, or a larger budget would be slower.
  return least([&](const Cost &cost) {
    return std::tuple(cost.cycles < candidates[first].cycles, cost.cycles, cost.flash);
  });
}

size_t chooseBehind(std::vector<Cost> candidates, const Limits &limits, int64_t favouriteCycles) {
  candidates.push_back({favouriteCycles, kNoLimit + 1, kNoLimit + 1});
  return choose(candidates, limits, candidates.size() - 1);
}

} // namespace nttc::tuner
