#include "compiler/tuner/Selection.h"

namespace nttc::tuner {
namespace {

using Shared = std::map<std::string, int64_t>;

int64_t flashOf(const Shared &shared) {
  int64_t flash = 0;
  for (const auto &[name, bytes] : shared)
    flash += bytes;
  return flash;
}

/// A trial for each of the first kernels.
struct Partial {
  int64_t cycles = 0;
  int64_t flash = 0;
  const Trial *last = nullptr;
  const Partial *before = nullptr;
};

/// Only selections that hold the same shared pieces have the same future, and can be compared.
using Fronts = std::map<Shared, std::vector<Partial>>;

std::vector<Partial> overallFront(const Fronts &fronts) {
  std::vector<Partial> all;
  for (const auto &[shared, front] : fronts)
    llvm::append_range(all, front);
  return paretoFront(std::move(all));
}

/// Drops what another selection beats even if that has to add all of its shared pieces.
void dropHopeless(Fronts &fronts) {
  std::vector<Partial> best = overallFront(fronts);
  for (auto &[shared, front] : fronts)
    llvm::erase_if(front, [&, bytes = flashOf(shared)](const Partial &partial) {
      auto above = std::ranges::lower_bound(best, partial.flash - bytes, {}, &Partial::flash);
      return above != best.begin() && std::prev(above)->cycles <= partial.cycles;
    });
  std::erase_if(fronts, [](const auto &entry) { return entry.second.empty(); });
}

Fronts extend(const Fronts &fronts, const Choices &kernel) {
  Fronts longer;
  for (const auto &[shared, front] : fronts) {
    for (const Trial &trial : kernel.trials) {
      Shared both = shared;
      both.insert(trial.shared.begin(), trial.shared.end());
      int64_t added = trial.allFlash() - flashOf(trial.shared) + flashOf(both) - flashOf(shared);
      for (std::vector<Partial> &points = longer[both]; const Partial &start : front)
        points.push_back(
            {start.cycles + kernel.runs * trial.cycles, start.flash + added, &trial, &start});
    }
  }
  for (auto &[shared, front] : longer)
    front = paretoFront(std::move(front));
  dropHopeless(longer);
  return longer;
}

} // namespace

int64_t flashOf(const Selection &selection) {
  Shared shared;
  int64_t own = 0;
  for (const Trial *trial : selection) {
    own += trial->allFlash() - flashOf(trial->shared);
    shared.insert(trial->shared.begin(), trial->shared.end());
  }
  return own + flashOf(shared);
}

Selection fastestWithin(llvm::ArrayRef<Choices> kernels, int64_t flash) {
  std::vector<Fronts> steps;
  steps.reserve(kernels.size() + 1);
  steps.push_back({{{}, {Partial{}}}});
  for (const Choices &kernel : kernels)
    steps.push_back(extend(steps.back(), kernel));

  std::vector<Partial> front = overallFront(steps.back());
  while (front.size() > 1 && front.back().flash > flash)
    front.pop_back();
  Selection selection;
  for (const Partial *partial = &front.back(); partial->last; partial = partial->before)
    selection.insert(selection.begin(), partial->last);
  return selection;
}

} // namespace nttc::tuner
