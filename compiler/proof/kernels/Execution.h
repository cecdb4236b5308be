// Runs a function of exact zq ops. Its loops and indices are numbers, and its data are residues
// in terms of what the arguments held.
#pragma once

#include "compiler/proof/kernels/Definition.h"
#include "compiler/proof/kernels/Measures.h"
#include "compiler/proof/kernels/Routine.h"

namespace nttc::proof {

/// A value, or an element of a buffer.
struct Datum {
  Residue residue;
  Range range;
  /// Whether it is the very integer that an argument held.
  bool isInput = false;
  /// If it is part of a norm.
  const Measure *measure = nullptr;
};

class Execution {
public:
  /// `maps` are those that a routine may compute.
  Execution(mlir::func::FuncOp function, llvm::SmallVector<mlir::Operation *> maps,
            const Inputs &inputs, Residues &residues, Routines &routines)
      : function(function), maps(std::move(maps)), inputs(inputs), residues(residues),
        routines(routines) {}

  /// Checks all that does not depend on memory: each op's bounds, and each routine.
  mlir::LogicalResult prepare();

  /// The subroutines that it trusts to copy their second argument to their first.
  [[nodiscard]] llvm::ArrayRef<mlir::func::FuncOp> copiers() const { return callees; }

  /// One call. `starts` has, for each argument, the index of its first element in the polynomial;
  /// for an index argument, its value.
  mlir::LogicalResult run(llvm::ArrayRef<unsigned> starts);

  /// An element, if it holds anything.
  [[nodiscard]] std::optional<Datum> element(mlir::Value buffer, int64_t index) const;
  [[nodiscard]] bool isWritten(mlir::Value buffer, int64_t index) const {
    return memory.contains({buffer, index});
  }

  Measures measures;

private:
  struct Call {
    Routine *routine = nullptr;
    /// If the routine is proven to be this map.
    mlir::Operation *map = nullptr;
    /// Or this function.
    std::optional<Exact> exact;
  };

  mlir::LogicalResult prepare(mlir::Operation *op);
  mlir::LogicalResult prepareRoutine(zq::RoutineOp op);
  mlir::LogicalResult prepareCopy(zq::CopyOp copy);

  mlir::LogicalResult execute(mlir::Block &block);
  mlir::LogicalResult execute(mlir::Operation *op);
  mlir::LogicalResult executeMap(zq::RoutineOp op, mlir::Operation *map);
  void executeExact(zq::RoutineOp op, Exact exact);
  void executeRoutine(zq::RoutineOp op, Routine &routine);
  mlir::LogicalResult executeCopy(zq::CopyOp copy);

  [[nodiscard]] int64_t position(mlir::ValueRange indices, llvm::ArrayRef<int64_t> strides,
                                 int64_t offset) const;
  mlir::FailureOr<Datum> read(mlir::Operation *op, mlir::Value buffer, int64_t index,
                              const Range &assumed);
  mlir::LogicalResult write(mlir::Operation *op, mlir::Value buffer, int64_t index, Datum datum);

  mlir::func::FuncOp function;
  llvm::SmallVector<mlir::Operation *> maps;
  const Inputs &inputs;
  Residues &residues;
  Routines &routines;
  llvm::DenseMap<mlir::Operation *, Call> calls;
  /// For each copy, what its subroutine accepts.
  llvm::DenseMap<mlir::Operation *, Range> accepted;
  llvm::SmallVector<mlir::func::FuncOp> callees;

  llvm::SmallVector<unsigned> starts;
  llvm::DenseMap<mlir::Value, Datum> values;
  /// Indices, constants and columns.
  llvm::DenseMap<mlir::Value, Integer> numbers;
  llvm::DenseMap<std::pair<mlir::Value, int64_t>, Datum> memory;
};

} // namespace nttc::proof
