#include "compiler/ntt/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <optional>
#include <utility>

namespace nttc::ntt {
namespace {

/// In cycles: a byte that goes through the stack, the frame there, a loop with its flash, and the
/// moves of the pointers between two results of a turn.
constexpr size_t kWaitingByteCost = 5;
constexpr size_t kFrameCost = 30;
constexpr size_t kRunCost = 16;
constexpr size_t kPairCost = 4;
constexpr unsigned kLongestStep = 128;
constexpr size_t kMostStarts = 8;

/// The results that each turn computes.
using Order = std::vector<llvm::SmallVector<unsigned, 2>>;

/// Makes `next` one more turn, if it goes on in the same steps, which are multiples of `period`.
bool extend(Run &run, llvm::ArrayRef<Result> next, int64_t period) {
  auto follows = [&](const Access &first, const Access &later) {
    return first.leaf == later.leaf && first.isSubtracted == later.isSubtracted &&
           (run.turns == 1 ? (later.index - first.index) % period == 0
                           : later.index == first.at(run.turns));
  };
  if (!std::ranges::equal(run.results, next, [&](const Result &first, const Result &later) {
        return first.waits == later.waits && follows(first.store, later.store) &&
               std::ranges::equal(first.loads, later.loads, follows);
      }))
    return false;
  for (auto [first, later] : llvm::zip(run.results, next)) {
    first.store.stride = (later.store.index - first.store.index) / run.turns;
    for (auto [load, other] : llvm::zip(first.loads, later.loads))
      load.stride = (other.index - load.index) / run.turns;
  }
  ++run.turns;
  return true;
}

/// The fewest neighbours that include all those that must wait.
Walk cover(const std::vector<bool> &mustWait) {
  const unsigned n = mustWait.size();
  Walk walk{{}, 0, n};
  unsigned free = 0;
  for (unsigned index = 0; index < 2 * n && free < n; ++index) {
    free = mustWait[index % n] ? 0 : free + 1;
    if (n - free < walk.waitingCount)
      walk = {{}, (index + 1) % n, n - free};
  }
  return walk;
}

class Planner {
public:
  explicit Planner(llvm::ArrayRef<Moves> moves)
      : n(moves.front().sums.size()), results(n), needs(n), takers(n) {
    for (unsigned result = 0; result < n; ++result) {
      results[result].store.index = result;
      for (auto [leaf, each] : llvm::enumerate(moves)) {
        for (auto [index, isSubtracted] : each.sums[result]) {
          results[result].loads.push_back({index, 0, static_cast<unsigned>(leaf), isSubtracted});
          if (each.mayAlias && index != result) {
            needs[result].push_back(index);
            takers[index].push_back(result);
          }
        }
      }
    }
  }

  /// Nothing if it has more than `mostRuns` loops.
  [[nodiscard]] std::optional<Walk> walkIn(const Order &order, size_t mostRuns,
                                           unsigned period = 1) const {
    std::vector<bool> isDone(n);
    std::vector<bool> mustWait(n);
    for (llvm::ArrayRef<unsigned> turn : order) {
      for (const unsigned result : turn)
        for (const unsigned index : needs[result])
          mustWait[index] = mustWait[index] || isDone[index];
      for (const unsigned result : turn)
        isDone[result] = true;
    }
    Walk walk = cover(mustWait);
    for (llvm::ArrayRef<unsigned> turn : order) {
      Run next;
      for (const unsigned result : turn) {
        Result &added = next.results.emplace_back(results[result]);
        const unsigned number = (result + n - walk.firstWaiting) % n;
        added.waits = number < walk.waitingCount;
        added.store.index = added.waits ? number : result;
      }
      if (walk.runs.empty() || !extend(walk.runs.back(), next.results, period))
        walk.runs.push_back(std::move(next));
      if (walk.runs.size() > mostRuns)
        return std::nullopt;
    }
    return walk;
  }

  [[nodiscard]] Order inSteps(unsigned step) const {
    Order order;
    for (unsigned start = 0; start < step; ++start)
      for (unsigned index = start; index < n; index += step)
        order.push_back({index});
    return order;
  }

  /// Once round, upwards from `start` or downwards from below it. With `pairs`, a result shares its
  /// turn with one that needs its place, and then does not wait for that.
  [[nodiscard]] Order round(unsigned start, bool descends, bool pairs) const {
    Order order;
    std::vector<bool> isTaken(n);
    for (unsigned count = 0; count < n; ++count) {
      const unsigned result = (descends ? start + n - 1 - count : start + count) % n;
      if (isTaken[result])
        continue;
      order.push_back({result});
      const auto *other = llvm::find_if(takers[result], [&](unsigned at) { return !isTaken[at]; });
      if (pairs && other != takers[result].end())
        order.back().push_back(*other);
      for (const unsigned taken : order.back())
        isTaken[taken] = true;
    }
    return order;
  }

  const unsigned n;

private:
  std::vector<Result> results;
  /// For each result: the other places that it reads, and the other results that read its place.
  std::vector<llvm::SmallVector<unsigned, 2>> needs;
  std::vector<llvm::SmallVector<unsigned, 2>> takers;
};

} // namespace

Walk walkInGroups(llvm::ArrayRef<Moves> moves, unsigned group) {
  const Planner planner(moves);
  Order order(llvm::divideCeil(planner.n, group));
  for (unsigned result = 0; result < planner.n; ++result)
    order[result / group].push_back(result);
  return *planner.walkIn(order, planner.n, group);
}

Walk cheapestWalk(llvm::ArrayRef<Moves> moves, unsigned bytes, unsigned mostHeld) {
  const Planner planner(moves);
  auto costOf = [&](const Walk &walk) {
    size_t cost = walk.waitingCount <= mostHeld
                      ? walk.waitingCount
                      : kFrameCost + kWaitingByteCost * bytes * walk.waitingCount;
    for (const Run &run : walk.runs)
      cost += kRunCost * run.results.front().loads.size() +
              (run.results.size() > 1 ? kPairCost * run.turns : 0);
    return cost;
  };
  Walk best = *planner.walkIn(planner.inSteps(1), planner.n);
  auto offer = [&](const Order &order) {
    if (std::optional<Walk> walk = planner.walkIn(order, costOf(best) / kRunCost);
        walk && costOf(*walk) < costOf(best))
      best = std::move(*walk);
  };
  // A walk that starts where a rotation wraps around has no further loop.
  llvm::SmallVector<unsigned> starts;
  unsigned done = 0;
  for (const Run &run : llvm::ArrayRef(best.runs).take_front(kMostStarts))
    starts.push_back(std::exchange(done, done + run.turns));
  for (const unsigned start : starts)
    for (const bool pairs : {false, true})
      for (const bool descends : {false, true})
        offer(planner.round(start, descends, pairs));
  // Some step between results is a short one between their sources too, and then runs are long.
  for (unsigned step = 2; step <= kLongestStep && 2 * step < planner.n; ++step)
    offer(planner.inSteps(step));
  return best;
}

} // namespace nttc::ntt
