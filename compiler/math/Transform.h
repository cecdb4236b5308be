// The one description of a transform: its steps, its twiddles and the moduli of its blocks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace nttc {

/// A transform factors the ring's modulus step by step. After each step the polynomial is a row of
/// parts, each a remainder modulo some x^m - root^e. A step of w ways turns that part into the w
/// parts modulo x^(m/w) - root^(e/w + k order/w). What the last step leaves are the blocks.
class Transform {
public:
  /// `layers` steps of two ways, for x^n + 1 or, if `cyclic`, x^n - 1. With `natural`, the blocks
  /// are then sorted by their exponents.
  Transform(unsigned n, int64_t q, int64_t root, unsigned layers, bool cyclic, bool natural);

  /// The order that the root must have.
  static unsigned orderFor(unsigned layers, bool cyclic) { return (cyclic ? 1U : 2U) << layers; }

  [[nodiscard]] unsigned blockCount() const { return blockExponents.size(); }
  [[nodiscard]] unsigned blockSize() const { return n / blockCount(); }

  /// The twiddle t with which `step` splits `part`: its modulus is x^m - t^ways.
  [[nodiscard]] int64_t twiddle(unsigned step, unsigned part) const;
  [[nodiscard]] int64_t inverseTwiddle(unsigned step, unsigned part) const;
  /// What the inverse's steps leave to be multiplied in.
  [[nodiscard]] int64_t inverseScale() const;

  /// Block `block` of the result is the input modulo x^blockSize() - blockConstant(block).
  [[nodiscard]] int64_t blockConstant(unsigned block) const;
  /// The root's exponent for block i in words, where p(i) is i with its bits reversed.
  [[nodiscard]] std::string exponentFormula() const;

  /// The transform of n coefficients, by its definition.
  [[nodiscard]] std::vector<int64_t> apply(const std::vector<int64_t> &coefficients) const;

private:
  struct Step {
    unsigned ways;
    /// Of the moduli of the parts that it takes.
    std::vector<unsigned> exponents;
  };

  unsigned n;
  int64_t q;
  int64_t root;
  unsigned order;
  bool natural;
  std::vector<Step> steps;
  std::vector<unsigned> blockExponents;
};

} // namespace nttc
