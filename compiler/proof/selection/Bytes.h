// What the selected instructions compute: each byte and carry as an equation, as bits, and as
// bounds.
#pragma once

#include "compiler/proof/algebra/Polynomial.h"

#include "mlir/IR/Operation.h"

#include <deque>
#include <optional>

namespace nttc::proof {

/// A byte or a carry. It is also the number of its variable in polynomials.
using Node = unsigned;

/// One bit of a node, or a constant.
struct Bit {
  static constexpr Node kConstant = ~0U;
  Node node = kConstant;
  /// Its place, or the constant.
  unsigned place = 0;

  bool operator==(const Bit &) const = default;
};

/// Claims are proven one after another, each from the instructions since the last. Older bytes are
/// plain variables, which keeps every polynomial short.
class Bytes {
public:
  Bytes();

  /// Adds an instruction. False for one whose meaning is not known here.
  bool define(mlir::Operation *op);
  void bind(mlir::Value value, Node node) { nodes[value] = node; }
  [[nodiscard]] Node operator[](mlir::Value value) const { return nodes.at(value); }

  static Node constant(uint8_t value) { return value; }
  Node unknown(int lo = 0, int hi = 255);
  /// The top bit of a byte.
  Node signOf(Node byte);

  [[nodiscard]] Range range(Node node) const { return {all[node].lo, all[node].hi}; }
  /// Whether they are one node, or one constant.
  [[nodiscard]] bool isSame(Node a, Node b) const;
  /// In terms of what was there at the last `forgetEquations`, and of carries and high bytes.
  [[nodiscard]] Polynomial value(Node node) const;
  /// Followed back through the instructions since the last `forgetBits`.
  Bit bit(Node node, unsigned place);

  /// Notes that a byte is the low one of a number in `range`.
  void learn(Node byte, const Range &range);
  void forgetEquations() { firstEquation = all.size(); }
  void forgetBits() { firstMove = all.size(); }
  void recallBits() { firstMove = 0; }

private:
  struct Facts {
    int lo = 0;
    int hi = 255;
    std::optional<Polynomial> equation;
    mlir::OpResult origin;
    /// If it is 255 times a bit: that bit.
    std::optional<Node> mask;
    /// Its top bit, once that has a node; and for such a node, the byte.
    std::optional<Node> sign;
    std::optional<Node> signedByte;
  };

  Node bindNew(mlir::Value result, int lo, int hi);
  /// `low` and `high` are the two digits of `total`, which lies in [lo, hi].
  void split(mlir::Operation *op, Polynomial total, int lo, int hi, bool isBorrow);
  void defineSum(mlir::Operation *op, Node lhs, Node rhs, bool subtracts);
  void defineProduct(mlir::Operation *op);
  void defineMasked(mlir::Value result, Node byte, uint8_t mask);
  void defineMultiple(mlir::Value result, Node byte, int factor);
  void defineChoice(mlir::Value result, Node byte, Node mask);
  void defineMask(mlir::Value result, Node bit);
  std::optional<Bit> movedBit(mlir::OpResult result, unsigned place);

  std::deque<Facts> all;
  llvm::DenseMap<mlir::Value, Node> nodes;
  Node firstEquation = 0;
  Node firstMove = 0;
};

} // namespace nttc::proof
