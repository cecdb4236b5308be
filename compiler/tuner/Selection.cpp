#include "compiler/tuner/Selection.h"

namespace nttc::tuner {
namespace {

/// What a search keeps after each kernel, beside the sets that hold a best selection.
constexpr size_t kMostPartialSelections = 30000;

/// A trial for each of the first kernels.
struct Partial {
  int64_t cycles = 0;
  int64_t flash = 0;
  const Trial *last = nullptr;
  const Partial *before = nullptr;

  [[nodiscard]] std::pair<int64_t, int64_t> order() const { return {flash, cycles}; }
};

/// Only selections that hold the same pieces for later kernels to share can be compared.
using Fronts = std::map<Pieces, std::vector<Partial>>;

/// The Pareto front of two, in linear time. Of two equal points, that of `first` stays.
std::vector<Partial> merged(llvm::ArrayRef<Partial> first, llvm::ArrayRef<Partial> second) {
  std::vector<Partial> front;
  front.reserve(first.size() + second.size());
  while (!first.empty() || !second.empty()) {
    const bool takesFirst =
        second.empty() || (!first.empty() && first.front().order() <= second.front().order());
    llvm::ArrayRef<Partial> &from = takesFirst ? first : second;
    if (front.empty() || from.front().cycles < front.back().cycles)
      front.push_back(from.front());
    from = from.drop_front();
  }
  return front;
}

std::vector<Partial> overallFront(const Fronts &fronts) {
  std::vector<Partial> all;
  for (const auto &[shared, front] : fronts)
    all = merged(all, front);
  return all;
}

/// Those that no other with the same shared pieces beats.
std::vector<const Trial *> unbeaten(llvm::ArrayRef<const Trial *> trials) {
  std::vector<const Trial *> kept;
  llvm::copy_if(trials, std::back_inserter(kept), [&](const Trial *trial) {
    return llvm::none_of(trials, [&](const Trial *other) {
      return other->cycles < trial->cycles && other->allFlash() <= trial->allFlash() &&
             other->shared == trial->shared;
    });
  });
  return kept;
}

/// Drops what another selection beats even if that has to add all of its shared pieces.
void dropHopeless(Fronts &fronts, llvm::ArrayRef<Partial> best) {
  for (auto &[shared, front] : fronts)
    llvm::erase_if(front, [&, bytes = flashOf(shared)](const Partial &partial) {
      const auto *above =
          std::ranges::lower_bound(best, partial.flash - bytes, {}, &Partial::flash);
      return above != best.begin() && std::prev(above)->cycles <= partial.cycles;
    });
  std::erase_if(fronts, [](const auto &entry) { return entry.second.empty(); });
}

/// With several primes the sets of shared pieces multiply. Then those go that are furthest from
/// the best selections so far.
void dropExcess(Fronts &fronts, llvm::ArrayRef<Partial> best) {
  std::vector<std::pair<int64_t, Fronts::iterator>> ranked;
  for (auto entry = fronts.begin(); entry != fronts.end(); ++entry) {
    int64_t lag = std::numeric_limits<int64_t>::max();
    for (const Partial &partial : entry->second) {
      const auto *rival =
          std::ranges::lower_bound(best, partial.cycles, std::greater(), &Partial::cycles);
      lag = std::min(lag, partial.flash - rival->flash);
    }
    ranked.emplace_back(lag, entry);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto &each) { return each.first; });
  size_t kept = 0;
  for (auto [lag, entry] : ranked) {
    kept += entry->second.size();
    if (lag > 0 && kept > kMostPartialSelections)
      fronts.erase(entry);
  }
}

/// What is left of `most` if each of these kernels takes its least.
Cost leftBeside(llvm::ArrayRef<Choices> kernels, Cost most) {
  for (const Choices &kernel : kernels) {
    Cost least{kNoLimit, kNoLimit};
    for (const Trial *trial : kernel.trials)
      least = {std::min(least.cycles, trial->cycles),
               std::min(least.flash, trial->allFlash() - flashOf(trial->shared))};
    most.cycles -= kernel.runs * least.cycles;
    most.flash -= least.flash;
  }
  return most;
}

Fronts extend(const Fronts &fronts, const Choices &kernel, llvm::ArrayRef<Choices> later,
              Cost most) {
  most = leftBeside(later, most);
  Pieces wanted;
  for (const Choices &other : later)
    for (const Trial *trial : other.trials)
      wanted.insert(trial->shared.begin(), trial->shared.end());
  const std::vector<const Trial *> trials = unbeaten(kernel.trials);
  Fronts longer;
  for (const auto &[shared, front] : fronts) {
    for (const Trial &trial : llvm::make_pointee_range(trials)) {
      Pieces both = shared;
      both.insert(trial.shared.begin(), trial.shared.end());
      int64_t added = trial.allFlash() - flashOf(trial.shared) + flashOf(both) - flashOf(shared);
      std::erase_if(both, [&](const auto &piece) { return !wanted.contains(piece.first); });
      std::vector<Partial> points;
      points.reserve(front.size());
      for (const Partial &start : front)
        if (const Partial next{start.cycles + kernel.runs * trial.cycles, start.flash + added,
                               &trial, &start};
            next.cycles <= most.cycles && next.flash <= most.flash)
          points.push_back(next);
      if (points.empty())
        continue;
      std::vector<Partial> &known = longer[both];
      known = merged(known, points);
    }
  }
  const std::vector<Partial> best = overallFront(longer);
  dropHopeless(longer, best);
  dropExcess(longer, best);
  return longer;
}

} // namespace

std::vector<Selection> bestSelections(llvm::ArrayRef<Choices> kernels, Cost most) {
  std::vector<Fronts> steps;
  steps.reserve(kernels.size() + 1);
  steps.push_back({{{}, {Partial{}}}});
  for (; !kernels.empty(); kernels = kernels.drop_front())
    steps.push_back(extend(steps.back(), kernels.front(), kernels.drop_front(), most));

  std::vector<Selection> selections;
  for (const Partial &whole : overallFront(steps.back())) {
    Selection &selection = selections.emplace_back(Selection{{}, whole.flash});
    for (const Partial *partial = &whole; partial->last; partial = partial->before)
      selection.trials.push_back(partial->last);
    std::ranges::reverse(selection.trials);
  }
  return selections;
}

} // namespace nttc::tuner
