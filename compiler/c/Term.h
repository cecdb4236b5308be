// C expressions on unsigned integers, whose values do not depend on the width of `int`.
#pragma once

#include "mlir/Dialect/EmitC/IR/EmitC.h"
#include "mlir/IR/Builders.h"

#include <memory>

namespace nttc::c {

/// In place of a number of bits: `size_t`.
constexpr unsigned kIndexBits = 0;

/// `uintN_t` or `size_t`, after a qualifier such as "const" if there is one.
mlir::Type unsignedType(mlir::MLIRContext *context, unsigned bits, llvm::StringRef qualifier = "");

/// Arithmetic modulo 2^bits. Both sides of an operator have the same bits. Constants are folded.
class Term {
public:
  /// A value of an `unsignedType`, or a variable of one.
  Term(mlir::Value value); // NOLINT(google-explicit-constructor)
  static Term number(uint64_t value, unsigned bits);

  [[nodiscard]] unsigned bits() const { return width; }
  /// Its value, if it is a number.
  [[nodiscard]] std::optional<uint64_t> known() const {
    return kind == Kind::Number ? std::optional(constant) : std::nullopt;
  }
  /// Drops high bits, or adds zeros.
  [[nodiscard]] Term as(unsigned bits) const;

  Term operator+(const Term &other) const { return combine(Kind::Add, other); }
  Term operator-(const Term &other) const { return combine(Kind::Sub, other); }
  Term operator*(const Term &other) const { return combine(Kind::Mul, other); }
  Term operator&(const Term &other) const { return combine(Kind::And, other); }
  Term operator|(const Term &other) const { return combine(Kind::Or, other); }
  Term operator^(const Term &other) const { return combine(Kind::Xor, other); }
  Term operator<<(const Term &other) const { return combine(Kind::Shl, other); }
  Term operator>>(const Term &other) const { return combine(Kind::Shr, other); }

  Term operator+(uint64_t other) const { return *this + number(other, width); }
  Term operator-(uint64_t other) const { return *this - number(other, width); }
  Term operator*(uint64_t other) const { return *this * number(other, width); }
  Term operator&(uint64_t other) const { return *this & number(other, width); }
  Term operator^(uint64_t other) const { return *this ^ number(other, width); }
  Term operator<<(uint64_t other) const { return *this << number(other, width); }
  Term operator>>(uint64_t other) const { return *this >> number(other, width); }
  Term operator-() const { return number(0, width) - *this; }
  Term operator~() const { return *this ^ ~uint64_t{0}; }

private:
  friend class Writer;
  enum class Kind : uint8_t { Value, Number, Cast, Add, Sub, Mul, And, Or, Xor, Shl, Shr };

  Term(Kind kind, unsigned width, std::vector<Term> operands = {});
  [[nodiscard]] Term combine(Kind operation, const Term &other) const;
  [[nodiscard]] bool is(uint64_t other) const { return known() == other; }
  [[nodiscard]] bool isOperator() const { return kind > Kind::Cast; }

  Kind kind;
  unsigned width;
  mlir::Value value;
  uint64_t constant = 0;
  std::vector<Term> operands;
};

/// Adds statements at a builder's insertion point.
class Writer {
public:
  Writer(mlir::OpBuilder &builder, mlir::Location location)
      : builder(builder), location(location) {}

  template <typename Op, typename... Arguments>
  Op create(Arguments &&...arguments) {
    return Op::create(builder, location, std::forward<Arguments>(arguments)...);
  }

  /// A new local for the term, unless it is a number or has one already.
  mlir::Value define(const Term &term);
  mlir::Value index(uint64_t number) { return define(Term::number(number, kIndexBits)); }

  /// An element of an array, or one after a pointer.
  mlir::Value element(mlir::Value array, const Term &at);
  mlir::Value load(mlir::Value array, const Term &at);
  void assign(mlir::Value variable, const Term &term);
  mlir::Value advance(mlir::Value pointer, const Term &by);
  mlir::Value cast(mlir::Value pointer, mlir::Type type);
  mlir::Value variable(unsigned bits, llvm::StringRef qualifier = "");
  /// A pointer to a new array.
  mlir::Value array(unsigned bits, int64_t count);
  /// A zero whose value the C compiler cannot know. A bit that is mixed with it does not look like
  /// a condition, so no branch is made of it.
  mlir::Value hiddenZero();

  mlir::emitc::ForOp loop(const Term &from, const Term &to);
  void repeat(const Term &from, const Term &to, llvm::function_ref<void(Term)> body);
  void repeat(uint64_t from, uint64_t to, llvm::function_ref<void(Term)> body);
  void comment(const llvm::Twine &text);

  mlir::OpBuilder &builder;
  mlir::Location location;

private:
  mlir::Type typeOf(const Term &term) { return unsignedType(builder.getContext(), term.bits()); }
  mlir::Value express(const Term &term, bool isInline);
  mlir::Value build(const Term &term, bool isRoot, llvm::function_ref<mlir::Value(mlir::Value)> in);
  static void collectValues(const Term &term, llvm::SmallVectorImpl<mlir::Value> &values);
};

/// Of an `unsignedType`, or of what a variable, an array or a pointer of one holds.
unsigned bitsOfType(mlir::Type type);

} // namespace nttc::c
