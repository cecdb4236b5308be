// Finds a buffer for what each step of a function leaves, and says how lazy it may be there.
#pragma once

#include "compiler/ntt/Homes.h"

namespace nttc::ntt {

/// What a step asks of its buffer.
struct Needs {
  /// It cannot overwrite what it reads.
  bool isApart = false;
  /// It cannot write a string of bits.
  bool isAddressable = false;
};

class Buffers {
public:
  /// Temporaries take `layout` where they can.
  Buffers(mlir::func::FuncOp function, const Homes &homes, zq::BufferType layout)
      : writes(function.getOps<WriteOp>()), function(function), homes(homes), layout(layout) {}

  /// The value and the buffer of the write that is next.
  mlir::Value root() { return writes.front().getValue(); }
  mlir::TypedValue<zq::BufferType> result() { return writes.front().getBuffer(); }
  /// Whether a later write still needs what the next may overwrite.
  bool overwritesArgument();

  [[nodiscard]] zq::BufferType temporaryFor(mlir::Value value, Needs needs = {}) const;
  /// How lazy `value` may be in a temporary.
  Int limitOf(mlir::Value value);
  /// The same, or less if it is also the result.
  Int maxOf(mlir::Value value);

  /// A buffer for `value`: if it can be, one that it is computed from, which spares a pointer.
  mlir::Value find(mlir::Value value, Needs needs = {});
  /// One that `find` never hands out.
  mlir::Value allocate(zq::BufferType type);

  /// Those that are still to be done.
  llvm::SmallVector<WriteOp> writes;

private:
  bool mayBeResult(const Home &home);
  llvm::DenseSet<mlir::Value> neededAfter(mlir::Value value);
  std::optional<Int> tightBoundOf(mlir::Value value);

  mlir::func::FuncOp function;
  const Homes &homes;
  zq::BufferType layout;
  llvm::SmallVector<mlir::Value> temporaries;
};

} // namespace nttc::ntt
