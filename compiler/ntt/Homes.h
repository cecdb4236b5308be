// Which polynomials of a function are in memory so far, and what the others still wait for.
#pragma once

#include "compiler/ntt/Steps.h"

#include "llvm/ADT/SetVector.h"

namespace nttc::ntt {

class Homes : public llvm::DenseMap<mlir::Value, Home> {
public:
  /// At first only the arguments have homes.
  explicit Homes(mlir::func::FuncOp function);

  /// All that `value` is computed from, down to what has a home, and not looking through `except`.
  [[nodiscard]] llvm::SetVector<mlir::Value> pendingFor(mlir::Value value,
                                                        mlir::Value except = {}) const;
  /// Those of them that have homes.
  [[nodiscard]] llvm::SmallVector<mlir::Value> sources(mlir::Value value,
                                                       mlir::Value except = {}) const;

  /// How many ops of these kinds are still to be computed for `value`.
  template <typename... Ops>
  [[nodiscard]] size_t countPending(mlir::Value value) const {
    return llvm::count_if(pendingFor(value), [&](mlir::Value each) {
      return !contains(each) && mlir::isa<Ops...>(each.getDefiningOp());
    });
  }

  /// Whether the operand's integers are at hand: in the window, or in [0, q).
  [[nodiscard]] bool canSee(EmbedOp embed) const;
  /// Looks through a change of q, which a transform makes as it reads.
  [[nodiscard]] mlir::Value stored(mlir::Value value) const;
  [[nodiscard]] bool isAddressable(mlir::Value value) const;

  /// Gives `use` a second read of its argument. That one can move to another home, while other
  /// users rely on the argument's very integers.
  mlir::Value readAgain(mlir::OpOperand &use);
};

} // namespace nttc::ntt
