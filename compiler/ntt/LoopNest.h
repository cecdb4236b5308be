// Loops over the bits of a coefficient's index, and the accesses inside them.
#pragma once

#include "compiler/ntt/Plan.h"

namespace nttc::ntt {

/// A buffer that holds the coefficients whose indices differ only in `bits`, in order.
struct View {
  mlir::Value buffer;
  unsigned bits = 0;
  int64_t stage = 0;
  /// Where it starts, in a row of buffers.
  int64_t start = 0;

  static View whole(mlir::Value buffer);
  static View of(ReadOp read);
  [[nodiscard]] zq::BufferType type() const { return mlir::cast<zq::BufferType>(buffer.getType()); }
  [[nodiscard]] bool isPacked() const { return type().getFormat() == zq::Format::Bits; }
};

/// The index of a coefficient is the bits that the open loops supply, or-ed with the `at` that the
/// code in their body names.
class LoopNest {
public:
  /// Appends to the function's body.
  LoopNest(mlir::func::FuncOp function, mlir::Location location);

  /// Runs `body` for every value of `bits`, with one loop for each run of them.
  void forEach(unsigned bits, llvm::function_ref<void()> body);
  /// Lets an argument supply `bits`.
  void supply(mlir::Value index, unsigned bits);

  mlir::Value load(const View &view, unsigned at, int64_t displacement = 0);
  void store(mlir::Value value, const View &view, unsigned at, Int max, int64_t displacement = 0);
  /// Copies a tile's rows of eight, between a string of bits and words.
  void copyRows(const View &from, View &to, unsigned tile);

  /// Words on the stack for the coefficients in `bits`, `copies` times over.
  View scratch(unsigned bits, Int max, unsigned copies = 1);
  int64_t newStage() { return nextStage++; }

  using Entry = llvm::function_ref<int64_t(unsigned)>;
  /// `entry(index)`, which depends only on the index bits `bits`.
  mlir::Value column(unsigned bits, unsigned at, Entry entry);
  mlir::Value twiddle(unsigned bits, unsigned at, Entry entry);
  mlir::Value twiddle(int64_t factor);

  template <typename Op, typename... Arguments>
  Op create(Arguments &&...arguments) {
    return Op::create(builder, location, std::forward<Arguments>(arguments)...);
  }
  mlir::Value constant(Int value) { return zq::makeConstant(builder, location, value); }

  mlir::OpBuilder builder;
  mlir::Location location;

private:
  struct Axis {
    mlir::Value index;
    unsigned bits;
  };
  struct Rows {
    llvm::SmallVector<mlir::Value> indices;
    llvm::SmallVector<int64_t> numbers;
  };

  [[nodiscard]] Rows stridesIn(const View &view) const;
  [[nodiscard]] Rows tabulate(unsigned bits, unsigned at, Entry entry) const;
  mlir::Value indexConstant(int64_t value);

  mlir::func::FuncOp function;
  llvm::SmallVector<Axis> axes;
  llvm::DenseMap<int64_t, mlir::Value> indexConstants;
  int64_t nextStage;
};

/// Every value of `bits`, ascending.
llvm::SmallVector<unsigned> valuesOf(unsigned bits);

void lowerTransform(Kernel kernel, const Plan &plan, LoopNest &nest);
void lowerPointwise(Kernel kernel, const Plan &plan, LoopNest &nest);

/// The routine for `map`, on `values` in `range`: one, or two for `decode_pair`.
mlir::Value buildMap(MapOp map, mlir::ValueRange values, Interval range, LoopNest &nest);

} // namespace nttc::ntt
