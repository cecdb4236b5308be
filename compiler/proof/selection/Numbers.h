// Integers by their low bytes, and the proofs that some bytes are those of a zq value.
#pragma once

#include "compiler/proof/selection/Bytes.h"
#include "dialects/proof/Proof.h"
#include "dialects/zq/Zq.h"

#include <map>

namespace nttc::proof {

using Digits = llvm::SmallVector<Node, 4>;

struct Number {
  /// Its low bytes in two's complement: perhaps not all that the range needs, or none.
  Digits digits;
  Range range;
  /// The number itself. For a partial sum, in terms of what was added and not of its own digits.
  Polynomial exact;
};

class Numbers {
public:
  explicit Numbers(Bytes &bytes) : bytes(bytes) {}

  /// A zq value: by its digits once they are proven, and until then by its operands.
  Number of(mlir::Value value);
  /// Records digits that have been proven.
  Number hold(mlir::Value value, const Digits &digits);

  /// The byte that takes `values` in turn as some loops run.
  Node column(mlir::ValueRange indices, std::vector<uint8_t> values);

  /// Takes in one of the hints that lead up to a `proof.digits`. False if it is wrong.
  bool follow(mlir::Operation *hint);
  void name(mlir::Value hint, Number number) { hinted[hint] = std::move(number); }

  /// Whether these are the low bytes of a number that is `exact`.
  bool areDigitsOf(const Digits &digits, const Polynomial &exact, const Range &range);
  /// Whether these are the low bytes of the result of an op on values.
  bool areDigitsOf(const Digits &digits, mlir::Operation *op);
  std::optional<Bit> bitOf(const Number &number, unsigned place);
  /// Whether each bit of theirs is the one that `wanted` gives for its place.
  bool haveBits(const Digits &digits, llvm::function_ref<std::optional<Bit>(unsigned)> wanted);
  /// Narrows the bytes' bounds to those of the number, and starts the next claim.
  void conclude(const Digits &digits, const Range &range);

private:
  [[nodiscard]] Polynomial sumOf(llvm::ArrayRef<Node> digits) const;
  Number fromDigits(Digits digits, const Range &range);
  Polynomial fromOperands(mlir::Operation *op);
  std::optional<Polynomial> signOf(const Number &number);
  [[nodiscard]] bool vanishes(const Polynomial &difference, const Digits &digits,
                              const Range &range) const;
  bool follow(SumOp sum);
  void narrow(const Digits &digits, Range range);

  Bytes &bytes;
  llvm::DenseMap<mlir::Value, Digits> proven;
  llvm::DenseMap<mlir::Value, Number> hinted;
  std::map<std::pair<std::vector<const void *>, std::vector<uint8_t>>, Node> columns;
  std::optional<Number> lastSum;
};

/// Looks through the edges of routines.
mlir::Value sourceOf(mlir::Value value);

} // namespace nttc::proof
