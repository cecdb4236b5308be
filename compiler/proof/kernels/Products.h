// Products of whole polynomials, coefficient by coefficient.
#pragma once

#include "compiler/proof/kernels/Definition.h"

#include <map>
#include <set>
#include <vector>

namespace nttc::proof {

/// One integer for each word that a sparse term can be: first the degrees, then those with a minus.
using Cases = std::vector<int64_t>;

class Products {
public:
  /// `residues` must leave `atomsFor(inputs)` to its user.
  Products(const Inputs &inputs, Residues &residues, unsigned n);
  static uint32_t atomsFor(const Inputs &inputs);

  /// The sum of a[i] b[i], multiplied out: each pair of inputs is an atom. Karatsuba's method
  /// rests on the distributive law, which `Residues::multiply` does not know.
  Residue dot(llvm::ArrayRef<Residue> a, llvm::ArrayRef<Residue> b);
  /// a b in the ring.
  std::vector<Residue> dense(llvm::ArrayRef<Residue> a, llvm::ArrayRef<Residue> b,
                             ntt::RingAttr ring);

  /// A residue as its constant and a number for the rest, which is quick to compare.
  using Short = std::pair<uint32_t, uint32_t>;
  Short shorten(const Residue &value);
  /// A function of one term, by its value in each case. Equal ones have one `values`.
  struct Share {
    const std::vector<Short> *values = nullptr;
    /// Taken out of all values, so that a bias does not hide what is equal.
    uint32_t constant = 0;
    /// In place of the values, if they are zero but for these numbers in these cases.
    llvm::SmallVector<std::pair<const int64_t *, uint32_t>, 0> spikes;
  };
  Share share(std::vector<Short> values);
  Residue apply(const Share &share, const Residue &term);
  /// The sum of the terms, times a, in the ring.
  std::vector<Residue> sparse(llvm::ArrayRef<Residue> terms, std::vector<Residue> a,
                              ntt::RingAttr ring);

  /// The words themselves.
  [[nodiscard]] const Cases &words() const { return termWords; }

  /// Whether a share that is a number for just a word or two is taken word by word. That is slower,
  /// and lets the two signs of a term be counted apart.
  bool takesWordsApart = false;

private:
  std::optional<uint32_t> pairOf(uint32_t a, uint32_t b);

  const Inputs &inputs;
  Residues &residues;
  Cases termWords;
  /// For each input, from 1, the order in which it was first multiplied. Zero until then.
  std::vector<uint32_t> ranks;
  uint32_t ranked = 0;
  std::map<Residue, uint32_t> numbers;
  std::set<std::vector<Short>> shares;
};

} // namespace nttc::proof
