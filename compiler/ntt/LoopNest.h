// Loops over a coefficient's index, and the accesses inside them.
#pragma once

#include "compiler/ntt/Plan.h"

namespace nttc {
class Num;
} // namespace nttc

namespace nttc::ntt {

/// A buffer that holds the coefficients of `grid`, in order, wherever the loops move it.
struct View {
  mlir::Value buffer;
  Grid grid;
  int64_t stage = 0;
  /// Where it starts, in a row of buffers.
  int64_t start = 0;

  static View whole(mlir::Value buffer);
  static View of(ReadOp read);
  [[nodiscard]] zq::BufferType type() const { return mlir::cast<zq::BufferType>(buffer.getType()); }
  [[nodiscard]] bool isPacked() const { return type().getFormat() == zq::Format::Bits; }
};

/// The index of a coefficient is what the open loops supply, plus the `at` that the code in their
/// body names.
class LoopNest {
public:
  /// Appends to the function's body.
  LoopNest(mlir::func::FuncOp function, mlir::Location location);

  /// Runs `body` for every index of `grid`, with one loop for each span.
  void forEach(const Grid &grid, llvm::function_ref<void()> body);
  /// Covers `count` neighbours in runs of `run`: a loop, and then a shorter run for what is left.
  void forEachRun(unsigned count, unsigned run, llvm::function_ref<void(unsigned length)> body);
  /// Runs `body` with every index `start` higher.
  void from(unsigned start, llvm::function_ref<void()> body);
  /// A loop that moves no view. Its index is null if it runs once.
  void repeat(unsigned count, llvm::function_ref<void(mlir::Value index)> body);
  /// Lets an argument choose among the indices of `span`.
  void supply(mlir::Value index, Span span);

  mlir::Value load(const View &view, unsigned at, int64_t displacement = 0);
  zq::StoreOp store(mlir::Value value, const View &view, unsigned at, Int max,
                    int64_t displacement = 0);
  /// Copies a tile's rows, between a string of bits and words.
  void copyRows(const View &from, View &to, const Grid &tile);

  /// Words on the stack for the coefficients of `grid`, `copies` times over.
  View scratch(const Grid &grid, Int max, unsigned copies = 1);
  mlir::Value allocate(zq::BufferType type);
  /// Makes later scratch parts of one buffer, so that a loop carries one cursor for them all.
  void poolScratch() { pools = true; }
  int64_t newStage() { return nextStage++; }

  using Entry = llvm::function_ref<int64_t(unsigned)>;
  /// `entry(index)`, which depends only on index / `granule`.
  mlir::Value column(unsigned granule, unsigned at, Entry entry);
  mlir::Value twiddle(unsigned granule, unsigned at, Entry entry);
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
    Span span;
  };
  struct Rows {
    llvm::SmallVector<mlir::Value> indices;
    llvm::SmallVector<int64_t> numbers;
  };

  void loopOver(llvm::ArrayRef<Span> spans, llvm::function_ref<void()> body);
  [[nodiscard]] int64_t offsetIn(const View &view, unsigned at) const;
  [[nodiscard]] Rows stridesIn(const View &view) const;
  [[nodiscard]] Rows tabulate(unsigned granule, unsigned at, Entry entry) const;
  mlir::Value indexConstant(int64_t value);

  mlir::func::FuncOp function;
  llvm::SmallVector<Axis> axes;
  /// Where the run that a loop has left over starts.
  unsigned origin = 0;
  llvm::DenseMap<int64_t, mlir::Value> indexConstants;
  int64_t nextStage;
  bool pools = false;
  /// By the bytes of a word.
  llvm::DenseMap<unsigned, mlir::Value> pooled;
};

void lowerTransform(Kernel kernel, const Plan &plan, LoopNest &nest);
void lowerPointwise(Kernel kernel, const Plan &plan, LoopNest &nest);
void lowerResize(Kernel kernel, const Plan &plan, LoopNest &nest);
void lowerSubstitute(Kernel kernel, const Plan &plan, LoopNest &nest);
/// Lowers a sum of strings of single bits modulo 2, a byte at a time. False for any other kernel.
bool lowerBitSum(Kernel kernel, const Plan &plan, LoopNest &nest);

void lowerSparse(Kernel kernel, const Plan &plan, LoopNest &nest);
/// Its subroutines are added to the module.
void lowerToeplitz(Kernel kernel, const Plan &plan, LoopNest &nest);

/// Stores result `at` of a kernel, given that coefficient of its product.
using Finish = std::function<void(mlir::Value product, unsigned at)>;
Finish finishPointwise(Kernel kernel, const Plan &plan, LoopNest &nest);

/// The representative that `embed` gives for one integer of its operand.
mlir::Value buildEmbed(EmbedOp embed, mlir::Value stored, LoopNest &nest);
/// Its distance from the start of the window, for an integer in [0, q).
mlir::Value buildPlaceInWindow(EmbedOp embed, mlir::Value stored, LoopNest &nest);

/// The routine for `map`, on `values` in `range`: one, or two for `decode_pair` and `use_hint`.
mlir::Value buildMap(MapOp map, mlir::ValueRange values, Interval range, LoopNest &nest);
/// 1 if x is not zero, and otherwise 0.
Num isNonzero(Num x);
/// The representative of `value` among the q integers of `range`.
mlir::Value buildSigned(mlir::Value value, Interval range, LoopNest &nest);

/// Inverts the first `blocks` blocks of words on the stack. They share one exponentiation.
void invertBlocks(TransformAttr basis, View &tile, unsigned blocks, LoopNest &nest);

} // namespace nttc::ntt
