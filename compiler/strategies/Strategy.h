// How products are reduced. Each strategy is one file in this folder.
#pragma once

#include "compiler/math/Modular.h"
#include "compiler/strategies/Routine.h"

#include <memory>

namespace nttc {

/// A strategy only has to keep residues. Its bounds are found by range analysis.
class Strategy {
public:
  explicit Strategy(int64_t q) : q(q) {}
  virtual ~Strategy() = default;

  /// What is stored for the twiddle `w`, to multiply an operand of `operandBytes` bytes.
  [[nodiscard]] virtual llvm::SmallVector<int64_t> parts(int64_t w, unsigned operandBytes) const {
    return {w};
  }

  /// A representative of a * w, for an `a` in [0, operandMax()].
  [[nodiscard]] virtual Num multiply(Num a, llvm::ArrayRef<Num> parts) const {
    return reduceProduct(a * parts.front());
  }
  [[nodiscard]] virtual Int operandMax() const { return maxOfBytes(5); }

  /// Whether the bounds of `multiply` rest on how the parts of one twiddle relate.
  [[nodiscard]] virtual bool relatesParts() const { return false; }

  /// A short representative of a `z` in [0, productMax()]. Longer ones, and all of them for a
  /// strategy that needs one factor at compile time, get an estimated quotient instead.
  [[nodiscard]] virtual Num reduceProduct(Num z) const { return z; }
  [[nodiscard]] virtual Int productMax() const { return 0; }

protected:
  [[nodiscard]] unsigned qBits() const { return bitsOf(q); }

  int64_t q;
};

/// A strategy that reduces a product of two bytes by two bytes, for q below 2^14.
class ShortProductStrategy : public Strategy {
public:
  using Strategy::Strategy;
  [[nodiscard]] Int operandMax() const override { return maxOfBytes(2); }
  [[nodiscard]] Int productMax() const override { return powerOfTwo(16 + qBits()) - 1; }

protected:
  /// `byte` * 2^shift mod q, from a table.
  [[nodiscard]] Num foldByte(Num byte, unsigned shift) const;
};

/// A representative of z / 256: the low byte of z is cancelled with a multiple of q.
Num divideBy256(Num z, int64_t q);

/// -1 / q modulo 2^bits.
int64_t negatedInverse(int64_t q, unsigned bits);

std::unique_ptr<Strategy> makeSplit(int64_t q);
std::unique_ptr<Strategy> makeBarrett(int64_t q);
std::unique_ptr<Strategy> makeMontgomery(int64_t q);
std::unique_ptr<Strategy> makeMontgomeryByBytes(int64_t q);
std::unique_ptr<Strategy> makeLut(int64_t q);
std::unique_ptr<Strategy> makeLutFold(int64_t q);
std::unique_ptr<Strategy> makeSams2(int64_t q);

/// Null for a name that is unknown, or whose strategy does not apply to q.
std::unique_ptr<Strategy> makeStrategy(llvm::StringRef name, int64_t q);

} // namespace nttc
