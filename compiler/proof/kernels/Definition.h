// What a kernel's ntt ops say that each value of its result is.
#pragma once

#include "compiler/proof/algebra/Residues.h"
#include "compiler/proof/kernels/Blocks.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace nttc::proof {

/// Numbers what the arguments hold on entry, by argument and by index in the whole polynomial.
class Inputs {
public:
  Inputs(mlir::func::FuncOp function, unsigned n);

  [[nodiscard]] uint32_t count() const { return arguments * pitch; }
  [[nodiscard]] Residue at(mlir::Value buffer, unsigned index) const;
  [[nodiscard]] std::string nameOf(uint32_t atom) const;

private:
  unsigned arguments;
  unsigned pitch;
};

class Definition {
public:
  Definition(const Inputs &inputs, Residues &residues) : inputs(inputs), residues(residues) {}

  /// Value `index` of a polynomial.
  mlir::FailureOr<Residue> at(mlir::Value poly, unsigned index);

private:
  mlir::FailureOr<Residue> evaluate(mlir::Operation *op, unsigned index);
  mlir::FailureOr<Residue> product(ntt::MulOp op, unsigned index);
  mlir::FailureOr<Residue> mapped(ntt::MapOp op, unsigned index);
  mlir::FailureOr<Residue> transformed(mlir::Operation *op, mlir::Value blocked, unsigned index);
  /// Of a polynomial that is a transform. Null after an error.
  const Blocks *blocksOf(mlir::Value poly);

  const Inputs &inputs;
  Residues &residues;
  llvm::DenseMap<std::pair<mlir::Value, unsigned>, Residue> known;
  /// For a transform, the operand's values at one position of every block.
  std::map<std::pair<mlir::Operation *, unsigned>, std::vector<Residue>> positions;
  std::map<const void *, std::optional<Blocks>> transforms;
};

} // namespace nttc::proof
