#include "compiler/ntt/Grid.h"

#include "llvm/ADT/STLExtras.h"

namespace nttc::ntt {

void Grid::add(Span span) {
  if (span.count == 1)
    return;
  auto *place = digits.insert(
      llvm::find_if(digits, [&](Span other) { return other.stride < span.stride; }), span);
  if (place + 1 != digits.end() && place[1].extent() == place->stride) {
    place[1].count *= place->count;
    place = digits.erase(place);
  }
  if (place != digits.begin() && place->extent() == place[-1].stride) {
    place->count *= place[-1].count;
    digits.erase(place - 1);
  }
}

Grid Grid::with(Span span) const {
  Grid larger = *this;
  larger.add(span);
  return larger;
}

Grid Grid::without(const Grid &part) const {
  Grid rest;
  for (Span span : digits) {
    for (Span cut : part.digits) {
      if (cut.stride < span.stride || cut.extent() > span.extent())
        continue;
      rest.add({span.extent() / cut.extent(), cut.extent()});
      span.count = cut.stride / span.stride;
    }
    rest.add(span);
  }
  return rest;
}

Grid Grid::from(unsigned stride) const {
  Grid wide = *this;
  llvm::erase_if(wide.digits, [&](Span span) { return span.stride < stride; });
  return wide;
}

unsigned Grid::size() const {
  unsigned count = 1;
  for (Span span : digits)
    count *= span.count;
  return count;
}

llvm::SmallVector<unsigned> Grid::indices() const {
  llvm::SmallVector<unsigned> all{0};
  for (Span span : digits) {
    llvm::SmallVector<unsigned> finer;
    for (unsigned outer : all)
      for (unsigned inner = 0; inner < span.extent(); inner += span.stride)
        finer.push_back(outer + inner);
    all = std::move(finer);
  }
  return all;
}

unsigned Grid::positionOf(unsigned index) const {
  unsigned position = 0;
  for (Span span : digits)
    position = position * span.count + index / span.stride % span.count;
  return position;
}

} // namespace nttc::ntt
