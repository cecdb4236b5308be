// The kernels that the steps of a function call: found in the module, or else made.
#pragma once

#include "compiler/ntt/Plan.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace nttc::ntt {

/// Where a polynomial is kept, and its bounds there.
struct Home {
  mlir::Value buffer;
  Interval range;
  /// Which one, in a row of buffers.
  unsigned element = 0;

  [[nodiscard]] zq::BufferType type() const {
    return mlir::cast<zq::BufferType>(buffer.getType()).single();
  }
};

/// One call: it computes `value` from `inputs`, and leaves it in `target`.
struct Step {
  mlir::Value value;
  llvm::MapVector<mlir::Value, Home> inputs;
  mlir::Value target;
  Int max = 0;
  /// The function's own write, if the step takes its place.
  WriteOp write = nullptr;
};

inline RingAttr ringOf(mlir::Value poly) { return mlir::cast<PolyType>(poly.getType()).getRing(); }

inline bool isPacked(zq::BufferType type) { return type.getFormat() == zq::Format::Bits; }

/// Whether each value has bytes of its own, so that a loop can start at any.
inline bool isAddressable(zq::BufferType type) { return type.period() == 1; }

/// The fewest values that are whole bytes in each argument that it uses.
unsigned periodOf(mlir::func::FuncOp function);

/// Once other ops have taken their place.
void eraseNttOps(mlir::func::FuncOp function);

Interval argumentRange(mlir::func::FuncOp function, unsigned number);

class Steps {
public:
  explicit Steps(mlir::func::FuncOp function)
      : function(function), module(function->getParentOfType<mlir::ModuleOp>()),
        builder(function.front().getTerminator()) {}

  /// A kernel of the module that computes `value`, a transform of `input`, within `max`. It works
  /// in place on a buffer of type `target`, unless it is to read `source`.
  std::optional<Kernel> findTransform(mlir::Value value, mlir::Value input, zq::BufferType target,
                                      Int max, Home source = {});

  void call(Kernel kernel, mlir::Value target, Home source);

  /// Makes the kernel, unless an earlier step has one like it.
  void call(const Step &step);

private:
  mlir::Value pointerTo(const Home &home);
  mlir::func::FuncOp adopt(mlir::OwningOpRef<mlir::func::FuncOp> kernel);

  mlir::func::FuncOp function;
  mlir::ModuleOp module;
  mlir::OpBuilder builder;
};

} // namespace nttc::ntt
