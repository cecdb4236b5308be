// Reads of flash at an index that depends on data.
#pragma once

#include "compiler/proof/image/Image.h"
#include "compiler/proof/image/Terms.h"

#include "llvm/ADT/SmallVector.h"

namespace nttc::proof::image {

/// The low byte of an index may be anything. Its page is a curve of one root, the selector. The
/// selected code says which page's contents each value of the selector leads to, and the machine
/// gets the same term if the image holds those contents wherever its own address leads.
class Lookups {
public:
  Lookups(Terms &terms, const Image &image) : terms(terms), image(image) {}

  /// The selected code reads `plane[256 * high + low]`. The earlier links prove that `high` stays
  /// within the plane, so this is empty only if it never does. `plane` must outlive this object.
  std::optional<Term> define(llvm::StringRef plane, Term low, Term high);

  /// The machine reads at `bank:page:low`. Empty unless that gives one of the entries above.
  std::optional<Term> match(Term low, Term page, Term bank);

private:
  /// For each value of the selector, a page of a table, or nothing where the index is too large.
  using View = std::vector<llvm::StringRef>;

  [[nodiscard]] bool imageHolds(const View &view, Term page, Term bank) const;

  Terms &terms;
  const Image &image;
  std::vector<View> views;
  llvm::DenseMap<std::pair<const char *, std::pair<size_t, uint32_t>>, uint32_t> viewOfPlane;
  /// By low byte and selector.
  llvm::DenseMap<std::pair<Term, Term>, llvm::SmallVector<uint32_t, 4>> wanted;
  /// By view, and the curves of page and bank.
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t>, bool> held;
};

} // namespace nttc::proof::image
