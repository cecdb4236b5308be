// Evaluates a function of ntt ops, or of calls to such functions, in its ring.
#pragma once

#include "compiler/proof/calls/Rings.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <deque>

namespace nttc::proof {

/// What one buffer holds.
struct Contents {
  /// Whether these are still an argument's integers, which have no basis until they are read.
  bool isUntouched = false;
  /// Otherwise an element of the ring, as this type.
  Residue element;
  ntt::PolyType type;
  /// Nothing while it is empty.
  std::optional<Range> range;
};

using Row = llvm::SmallVector<Contents, 1>;

class Evaluation {
public:
  Evaluation(mlir::func::FuncOp function, Rings &rings) : function(function), rings(rings) {}

  /// What it leaves in each buffer of its first argument.
  mlir::FailureOr<Row> run();

private:
  struct Buffer {
    /// An argument of the outermost function, or a scratch buffer.
    mlir::Value owner;
    /// Its place in the owner's row.
    unsigned element = 0;
    Contents contents;
  };
  struct Frame {
    llvm::DenseMap<mlir::Value, llvm::MutableArrayRef<Buffer>> rows;
    llvm::DenseMap<mlir::Value, Residue> values;
  };

  mlir::LogicalResult execute(mlir::Operation *op, Frame &frame);
  mlir::InFlightDiagnostic fail(mlir::Operation *op);
  void allocate(mlir::Value owner, const Contents &contents, Frame &frame);
  mlir::LogicalResult enter(mlir::func::FuncOp body, Frame &frame);
  mlir::LogicalResult executeMap(mlir::Operation *map, Frame &frame);
  mlir::LogicalResult access(mlir::func::CallOp call, Frame &frame);
  mlir::LogicalResult access(ntt::ReadOp read, Frame &frame);
  mlir::LogicalResult access(ntt::WriteOp write, Frame &frame);

  mlir::func::FuncOp function;
  Rings &rings;
  /// The result is the first.
  std::deque<std::vector<Buffer>> rows;
  llvm::SmallVector<mlir::func::FuncOp> running;
};

/// Fails unless `function` leaves what is wanted, within its bounds.
mlir::LogicalResult compareResults(mlir::func::FuncOp function, const Row &found, const Row &wanted,
                                   Rings &rings);

} // namespace nttc::proof
