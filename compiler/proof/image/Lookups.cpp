#include "compiler/proof/image/Lookups.h"

#include "llvm/ADT/STLExtras.h"

namespace nttc::proof::image {

std::optional<Term> Lookups::define(llvm::StringRef plane, Term low, Term high) {
  const std::pair key(plane.data(), std::pair(plane.size(), terms.curveOf(high)));
  if (!viewOfPlane.contains(key)) {
    View view;
    for (const size_t page : terms.valuesOf(high))
      view.push_back(plane.substr(256 * page, 256));
    if (llvm::all_of(view, std::mem_fn(&llvm::StringRef::empty)))
      return std::nullopt;
    viewOfPlane[key] = llvm::find(views, view) - views.begin();
    if (viewOfPlane[key] == views.size())
      views.push_back(std::move(view));
  }
  const uint32_t view = viewOfPlane[key];
  if (isConstant(low) && isConstant(high))
    return static_cast<uint8_t>(views[view][0][low]);
  auto &candidates = wanted[{low, terms.rootOf(high)}];
  if (!llvm::is_contained(candidates, view))
    candidates.push_back(view);
  return terms.entry(view, low, terms.rootOf(high));
}

std::optional<Term> Lookups::match(Term low, Term page, Term bank) {
  const Term selector = terms.rootOf(page);
  if (!isConstant(bank) && terms.rootOf(bank) != selector)
    return std::nullopt;
  for (const uint32_t view : wanted.lookup({low, selector})) {
    auto [holds, isNew] = held.try_emplace({view, terms.curveOf(page), terms.curveOf(bank)});
    if (isNew)
      holds->second = imageHolds(views[view], page, bank);
    if (holds->second)
      return terms.entry(view, low, selector);
  }
  return std::nullopt;
}

bool Lookups::imageHolds(const View &view, Term page, Term bank) const {
  for (auto [selector, contents] : llvm::enumerate(view)) {
    uint32_t address =
        (terms.valuesOf(bank)[selector] << 16) | (terms.valuesOf(page)[selector] << 8);
    for (const uint8_t byte : contents.bytes())
      if (image.byteAt(address++) != byte)
        return false;
  }
  return true;
}

} // namespace nttc::proof::image
