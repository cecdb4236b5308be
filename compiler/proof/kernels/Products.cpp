#include "compiler/proof/kernels/Products.h"

#include "compiler/proof/kernels/Fold.h"

using namespace mlir;

namespace nttc::proof {

constexpr int64_t kMinusBit = 0x8000;
constexpr size_t kSigns = 2;

/// Enough for two factors, whatever arrays they are elements of.
static uint32_t mostRanks(const Inputs &inputs) { return 2 * inputs.longest(); }

Products::Products(const Inputs &inputs, Residues &residues, unsigned n)
    : inputs(inputs), residues(residues), ranks(inputs.count()) {
  for (int64_t sign : {int64_t{0}, kMinusBit})
    for (int64_t degree = 0; degree < n; ++degree)
      termWords.push_back(sign + degree);
}

uint32_t Products::atomsFor(const Inputs &inputs) {
  return inputs.count() + mostRanks(inputs) * mostRanks(inputs);
}

std::optional<uint32_t> Products::pairOf(uint32_t a, uint32_t b) {
  for (uint32_t atom : {a, b}) {
    if (atom >= ranks.size() || (ranks[atom] == 0 && ranked == mostRanks(inputs)))
      return std::nullopt;
    if (ranks[atom] == 0)
      ranks[atom] = ++ranked;
  }
  auto [low, high] = std::minmax(ranks[a], ranks[b]);
  return inputs.count() + (low - 1) * mostRanks(inputs) + high - 1;
}

Residue Products::dot(ArrayRef<Residue> a, ArrayRef<Residue> b) {
  std::vector<Residue::Term> terms;
  uint64_t constant = 0;
  auto times = [&](uint64_t x, uint32_t y) {
    return static_cast<uint32_t>(y == 1 ? x : x * y % residues.q);
  };
  auto addLinear = [&](const Residue &form, uint32_t factor) {
    if (factor != 0)
      for (const Residue::Term &term : form.terms())
        terms.push_back({term.atom, times(factor, term.factor)});
  };
  for (auto [left, right] : llvm::zip_equal(a, b)) {
    constant += times(left.constant, right.constant);
    addLinear(left, right.constant);
    addLinear(right, left.constant);
    for (const Residue::Term &x : left.terms()) {
      for (const Residue::Term &y : right.terms()) {
        std::optional<uint32_t> pair = pairOf(x.atom, y.atom);
        if (!pair)
          return residues.unknown("a product of more than two inputs");
        terms.push_back({*pair, times(x.factor, y.factor)});
      }
    }
  }
  return residues.gather(std::move(terms), constant % residues.q);
}

std::vector<Residue> Products::dense(ArrayRef<Residue> a, ArrayRef<Residue> b, ntt::RingAttr ring) {
  const std::vector<Residue> reversed(b.rbegin(), b.rend());
  const size_t n = a.size();
  std::vector<Residue> whole;
  for (size_t count = 1; count <= n; ++count)
    whole.push_back(dot(a.take_front(count), ArrayRef(reversed).take_back(count)));
  for (size_t count = n - 1; count != 0; --count)
    whole.push_back(dot(a.take_back(count), ArrayRef(reversed).take_front(count)));
  return fold(std::move(whole), ring, residues);
}

Products::Short Products::shorten(const Residue &value) {
  return {value.constant, numbers.try_emplace({0, value.shared}, numbers.size()).first->second};
}

Products::Share Products::share(std::vector<Short> values) {
  const Short zero = shorten({});
  auto isNumber = [&](const Short &value) { return value.second == zero.second; };
  Share few{&*shares.emplace().first};
  if (takesWordsApart && llvm::all_of(values, isNumber))
    for (auto [word, value] : llvm::zip_equal(termWords, values))
      if (value != zero)
        few.spikes.emplace_back(&word, value.first);
  if (!few.spikes.empty() && few.spikes.size() <= kSigns)
    return few;
  const uint32_t common = values.front().first;
  for (uint32_t &constant : llvm::make_first_range(values))
    constant += (constant < common ? residues.q : 0) - common;
  return {&*shares.insert(std::move(values)).first, common};
}

Residue Products::apply(const Share &share, const Residue &term) {
  Residue sum;
  for (auto [word, number] : share.spikes)
    sum = residues.add(
        sum, residues.multiply(residues.apply("whether a term is one word", {word}, {term}),
                               residues.constant(number)));
  if (!share.spikes.empty())
    return sum;
  return residues.add(residues.apply("what a term adds", {share.values}, {term}), {share.constant});
}

std::vector<Residue> Products::sparse(ArrayRef<Residue> terms, std::vector<Residue> a,
                                      ntt::RingAttr ring) {
  const size_t n = a.size();
  std::vector<std::vector<Short>> table(n, std::vector<Short>(2 * n));
  // Most coefficients only move up when `a` is multiplied by x, and keep their short forms.
  std::vector<Residue> previous;
  for (size_t degree = 0; degree < n; ++degree) {
    for (size_t index = 0; index < n; ++index) {
      const bool hasMoved = degree != 0 && index != 0 && a[index] == previous[index];
      table[index][degree] = hasMoved ? table[index - 1][degree - 1] : shorten(a[index]);
      table[index][n + degree] =
          hasMoved ? table[index - 1][n + degree - 1] : shorten(residues.subtract({}, a[index]));
    }
    previous = std::move(a);
    previous.insert(previous.begin(), Residue());
    a = fold(previous, ring, residues);
  }
  std::vector<Residue> product;
  for (std::vector<Short> &values : table) {
    const Share each = share(std::move(values));
    Residue &sum = product.emplace_back();
    for (const Residue &term : terms)
      sum = residues.add(sum, apply(each, term));
  }
  return product;
}

} // namespace nttc::proof
