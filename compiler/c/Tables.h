// Constant tables, and accesses at a secret place, which must touch every place that it could be.
#pragma once

#include "compiler/c/Numbers.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace nttc::c {

/// A run of `length` words of `bits` bits, which starts at most `reach` words after a pointer.
struct WindowShape {
  unsigned bits;
  int64_t length;
  int64_t reach;

  auto operator<=>(const WindowShape &) const = default;
  /// The words that `Tables::slide` works in.
  [[nodiscard]] int64_t room() const;
};

/// Adds each table and each helper to the module once, before the function that first needs it.
class Tables {
public:
  void enter(mlir::Operation *function) { user = function; }

  /// For a public index.
  mlir::Value entry(llvm::ArrayRef<int64_t> values, const Term &index, Writer &writer);
  /// For a secret index.
  mlir::Value scan(llvm::ArrayRef<int64_t> values, const Term &index, Writer &writer);
  /// Leaves at `work` the window that starts a secret `distance` after `source`.
  void slide(WindowShape shape, mlir::Value work, mlir::Value source, const Term &distance,
             Writer &writer);
  /// Adds `step` to the word that lies a secret `distance` after `words`.
  void addAt(WindowShape shape, mlir::Value words, const Term &distance, const Term &step,
             Writer &writer);

private:
  using Body = llvm::function_ref<mlir::Value(mlir::ValueRange, Writer &)>;
  mlir::emitc::GlobalOp tableOf(llvm::ArrayRef<int64_t> values, Writer &writer);
  mlir::emitc::FuncOp addHelper(llvm::StringRef stem, llvm::StringRef summary,
                                mlir::FunctionType type, Writer &writer, Body body);
  /// No name of a library has a digit after its prefix.
  /// `stem` is one word, since no function of a spec starts with a digit.
  std::string newName(llvm::StringRef stem) { return (stem + "_" + llvm::Twine(++names)).str(); }

  mlir::Operation *user = nullptr;
  unsigned names = 0;
  std::map<std::vector<int64_t>, mlir::emitc::GlobalOp> tables;
  llvm::DenseMap<mlir::Operation *, mlir::emitc::FuncOp> scans;
  std::map<WindowShape, mlir::emitc::FuncOp> slides;
  std::map<WindowShape, mlir::emitc::FuncOp> additions;
};

} // namespace nttc::c
