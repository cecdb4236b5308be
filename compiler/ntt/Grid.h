// Sets of coefficients that nested loops can walk.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace nttc::ntt {

/// The indices 0, stride, 2 stride and so on, `count` in all.
struct Span {
  unsigned count = 1;
  unsigned stride = 1;

  [[nodiscard]] unsigned extent() const { return count * stride; }
  bool operator==(const Span &) const = default;
};

/// The sums of one index from each of some spans. They are like digits: the extent of each divides
/// the stride of the next.
class Grid {
public:
  /// Index 0 alone.
  Grid() = default;
  Grid(Span span) { add(span); }

  [[nodiscard]] Grid with(Span span) const;
  /// What is left of this grid's digits without those of `part`.
  [[nodiscard]] Grid without(const Grid &part) const;
  /// The spans whose stride is at least `stride`.
  [[nodiscard]] Grid from(unsigned stride) const;

  /// Widest stride first. Spans that continue each other are joined.
  [[nodiscard]] llvm::ArrayRef<Span> spans() const { return digits; }
  [[nodiscard]] unsigned size() const;
  /// Ascending.
  [[nodiscard]] llvm::SmallVector<unsigned> indices() const;
  /// Where `index` stands among `indices()`, once the digits that the grid lacks are dropped.
  [[nodiscard]] unsigned positionOf(unsigned index) const;

  bool operator==(const Grid &) const = default;

private:
  void add(Span span);

  llvm::SmallVector<Span, 2> digits;
};

} // namespace nttc::ntt
