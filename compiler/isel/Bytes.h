// Integers as bytes in registers, and the arithmetic on them that instruction selection needs.
#pragma once

#include "dialects/avr/Avr.h"
#include "dialects/zq/Interval.h"

#include <functional>
#include <memory>
#include <optional>

namespace nttc::isel {

/// A byte of a table's row. It is read at its first use, so that it holds a register briefly.
struct DeferredByte {
  std::function<mlir::Value()> read;
  mlir::Value value;
};

struct Byte {
  mlir::Value value;
  /// The most that it can be. For a constant, what it is.
  unsigned max = 0;
  bool isConstant = true;
  std::shared_ptr<DeferredByte> deferred;

  static Byte constant(Int number) { return {.max = static_cast<uint8_t>(number)}; }
  static Byte of(mlir::Value value, unsigned max = 255) {
    return {value, std::min(max, 255U), false};
  }
  [[nodiscard]] bool isZero() const { return max == 0; }
};

/// A bit of a byte that was read. Without a byte it is zero.
struct MovedBit {
  mlir::Value byte;
  unsigned place = 0;
};
using MovedBits = llvm::SmallVector<MovedBit, 0>;

/// The low bytes of an integer in `range`. There may be fewer than the range needs, where no user
/// looks at the rest.
struct Number {
  llvm::SmallVector<Byte, 4> bytes;
  Interval range;
  /// The hint that names it, if there is one.
  mlir::Value hint;
  /// Its bits, if it is only a field of a string of bits. Otherwise empty.
  MovedBits moved;

  static Number constant(Int value);
  /// Takes from `range` what it says about the top byte.
  static Number of(llvm::ArrayRef<Byte> bytes, Interval range);
};

class Hints;

/// Creates instructions, or only counts their cycles.
class Emitter {
public:
  struct Result {
    mlir::Value byte;
    mlir::Value carry;
  };

  Emitter(mlir::OpBuilder builder, mlir::Location location)
      : builder(builder), location(location) {}

  template <typename Op, typename... Arguments>
  Op create(Arguments &&...arguments) {
    auto op = Op::create(builder, location, std::forward<Arguments>(arguments)...);
    if (activity)
      op->setDiscardableAttr(activityKey, activity);
    return op;
  }

  /// A one-cycle instruction.
  template <typename Op, typename... Arguments>
  Result step(Arguments... arguments) {
    ++cycles;
    if (isCounting)
      return {};
    mlir::Operation *op = create<Op>(arguments...);
    return {op->getResult(0), op->getNumResults() > 1 ? op->getResult(1) : mlir::Value()};
  }

  /// Reads a deferred byte now, which cannot be done inside a carry chain.
  void fetch(const Byte &byte);
  mlir::Value use(const Byte &byte);
  /// The low and the high byte.
  std::array<Byte, 2> multiply(const Byte &a, const Byte &b);
  /// 255 if the top bit of `byte` is set and otherwise 0, with that bit in the carry.
  Result signOf(const Byte &byte);
  /// Exactly `count` bytes of a number, extended if it has fewer.
  llvm::SmallVector<Byte, 4> bytesOf(const Number &number, unsigned count);

  mlir::OpBuilder builder;
  mlir::Location location;
  mlir::StringAttr activityKey;
  mlir::StringAttr activity;
  /// Set if a byte was wanted that a number does not have, which would be a fault in nttc.
  bool lacksByte = false;
  bool isCounting = false;
  /// Not among butterflies, where a product spares the copy that a shift would need.
  bool prefersShifts = true;
  /// Null unless the proof is to follow.
  Hints *hints = nullptr;
  unsigned cycles = 0;
};

/// A sum of numbers and of products of numbers, computed in one accumulator.
class Sum {
public:
  /// Only the low `width` bytes are wanted.
  Sum(Emitter &emitter, unsigned width) : emitter(emitter), width(width) {}

  void add(const Number &number, bool negative = false, unsigned position = 0);
  void addProduct(const Number &a, const Number &b, bool negative = false);
  /// Tries several orders of the terms, and emits the cheapest.
  llvm::SmallVector<Byte, 4> emit();

  /// Some bytes, and above them perhaps the product of two more.
  struct Term {
    bool negative = false;
    unsigned position = 0;
    llvm::SmallVector<Byte, 4> bytes;
    std::optional<std::array<Byte, 2>> factors;
    Interval range;
    mlir::StringAttr activity;
    /// That of the number whose `bytes` these are.
    mlir::Value hint;
  };

private:
  void joinNeighbours();

  Emitter &emitter;
  unsigned width;
  Int constant = 0;
  std::vector<Term> terms;
};

/// The low `width` bytes of number >> bits.
llvm::SmallVector<Byte, 4> shiftRight(Emitter &emitter, const Number &number, unsigned bits,
                                      unsigned width);

llvm::SmallVector<Byte, 4> maskBytes(Emitter &emitter, llvm::ArrayRef<Byte> bytes, Int mask);

/// The low `width` bytes of `number` where `mask` is 255, and zeros where it is 0.
llvm::SmallVector<Byte, 4> keepUnder(Emitter &emitter, const Byte &mask, const Number &number,
                                     unsigned width);

/// The byte that has these bits, lowest first. Those that were neighbours move together.
Byte gather(Emitter &emitter, llvm::ArrayRef<MovedBit> bits);

/// The low `width` bytes of `number`, plus `amount` if it is negative.
llvm::SmallVector<Byte, 4> lift(Emitter &emitter, const Number &number, Int amount, unsigned width);

} // namespace nttc::isel
