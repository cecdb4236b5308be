// The butterflies of one group of layers, on the coefficients of one column.
#pragma once

#include "compiler/ntt/LoopNest.h"

#include <map>

namespace nttc::ntt {

class Butterflies {
public:
  /// What the columns of one group share.
  struct Context {
    LoopNest &nest;
    TransformAttr basis;
    const Transform &transform;
    LayerGroup group;
    bool inverse;
    /// What the inverse multiplies by in the end.
    int64_t scale;
    View from;
    View to;
    Int max;
    /// The bounds of the input, if it is signed or embedded.
    std::optional<Interval> narrow;
    /// What takes the input from another ring, if it changes the stored integers.
    EmbedOp embed;
    /// Twiddles that are read from flash, by step, part and power.
    std::map<std::array<unsigned, 3>, mlir::Value> twiddles;
  };

  /// `base` is the column's first index, beside what the open loops supply.
  Butterflies(Context &context, unsigned base);

  void run();
  /// Creates the twiddles here, so that loops opened later find them.
  void hoist();

private:
  /// In place of a power of the twiddle, the cube root of unity that a step of three needs.
  static constexpr unsigned kRotation = 0;

  /// The two or three values that a step takes together.
  struct Butterfly {
    unsigned step;
    llvm::SmallVector<unsigned, 3> at;
    /// Whether the inverse has only added to get them, so that they met no twiddle in this group.
    bool isOfSums;
  };

  [[nodiscard]] llvm::SmallVector<Butterfly> butterfliesOf(unsigned step, unsigned start) const;
  [[nodiscard]] llvm::SmallVector<unsigned, 3> partsOf(unsigned step, unsigned start) const;
  [[nodiscard]] int64_t factor(unsigned step, unsigned index, unsigned power) const;
  mlir::Value twiddle(unsigned step, unsigned at, unsigned power, int64_t scale = 1);
  void name(const Butterfly &butterfly);

  mlir::Value withRole(mlir::Value value);
  mlir::Value plus(mlir::Value lhs, mlir::Value rhs);
  mlir::Value minus(mlir::Value lhs, mlir::Value rhs);
  mlir::Value times(mlir::Value value, mlir::Value factor);
  mlir::Value raised(unsigned at);
  mlir::Value get(unsigned at);
  void put(unsigned at);

  mlir::Value twiddled(const Butterfly &butterfly, unsigned way);
  void splitInTwo(const Butterfly &butterfly);
  void splitInThree(const Butterfly &butterfly);
  void split(unsigned step, unsigned start);

  void finish(const Butterfly &butterfly, unsigned way, mlir::Value value);
  void mergeTwo(const Butterfly &butterfly);
  void mergeThree(const Butterfly &butterfly);
  void mergeTrinomial(const Butterfly &butterfly);
  void merge(unsigned step, unsigned start);

  Context &context;
  LoopNest &nest;
  TransformAttr basis;
  int64_t q;
  unsigned firstStep;
  unsigned lastStep;
  mlir::Location location;
  unsigned base;
  std::map<unsigned, mlir::Value> values;
  std::map<unsigned, mlir::Value> raisedValues;
  int64_t roles = 0;
};

} // namespace nttc::ntt
