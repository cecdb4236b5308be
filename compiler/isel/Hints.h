// What selection tells its proof: which bytes hold each value and each partial sum.
#pragma once

#include "compiler/isel/Bytes.h"

namespace nttc::isel {

/// Hints are ops of the proof dialect. They change no instruction, and the proof removes them.
class Hints {
public:
  /// Numbers the function's ops, which must not have been touched yet.
  Hints(Emitter &emitter, mlir::Operation *function);

  /// The bytes of an op's result, or of a store.
  mlir::Value digits(mlir::Operation *source, llvm::ArrayRef<Byte> bytes);
  /// `bytes` now hold `previous`, which is null at the start, and one term more.
  mlir::Value sum(llvm::ArrayRef<Byte> bytes, mlir::Value previous, const Sum::Term &term);
  mlir::Value sum(llvm::ArrayRef<Byte> bytes, mlir::Value previous, Int constant);

private:
  mlir::Value valueOf(const Byte &byte);
  llvm::SmallVector<mlir::Value> valuesOf(llvm::ArrayRef<Byte> bytes);
  mlir::Value constant(Int value);
  mlir::Value product(const Byte &a, const Byte &b);

  Emitter &emitter;
  llvm::DenseMap<mlir::Operation *, unsigned> numbers;
};

} // namespace nttc::isel
