// What a function's text can refer to, beside its arguments.
#pragma once

#include "compiler/language/Function.h"

namespace nttc {

struct Scope {
  unsigned n = 0;
  int64_t q = 0;
  /// The coefficients in one block of a transform.
  unsigned block = 1;
  /// Whether a NAME_poly has room for values of q or more.
  bool polysCanBeLazy = true;
  /// Whether a NAME_poly that holds a transform is lazy without saying so.
  bool transformsAreLazy = false;
  /// A lifted ring has no transform, so its products are of coefficients.
  bool isLifted = false;
  /// Whether the transform's last layers are the transform of a smaller ring of the same kind.
  bool hasSmallerRings = false;

  /// Names that stand wherever a number can.
  std::map<std::string, int64_t> numbers;
  /// Names that stand wherever `words`, `bits(d)` and `lazy` can.
  std::map<std::string, Storage> storages;
  /// Transforms.
  NamedConstants constants;
  /// The spec's [constants], as coefficients.
  NamedConstants polynomials;
};

} // namespace nttc
