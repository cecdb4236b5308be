#include "compiler/c/Term.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace nttc::c {
namespace {

uint64_t allOnes(unsigned bits) {
  return llvm::maskTrailingOnes<uint64_t>(bits == kIndexBits ? 64 : bits);
}

/// With this suffix, C gives a number the first unsigned type that holds it.
std::string spell(uint64_t number) { return std::to_string(number) + "u"; }

Type heldType(Type type) {
  if (auto variable = dyn_cast<emitc::LValueType>(type))
    return variable.getValueType();
  if (auto array = dyn_cast<emitc::ArrayType>(type))
    return array.getElementType();
  auto pointer = dyn_cast<emitc::PointerType>(type);
  return pointer ? pointer.getPointee() : type;
}

} // namespace

Type unsignedType(MLIRContext *context, unsigned bits, StringRef qualifier) {
  if (bits == kIndexBits)
    return emitc::OpaqueType::get(context, "size_t");
  if (qualifier.empty())
    return IntegerType::get(context, bits, IntegerType::Unsigned);
  return emitc::OpaqueType::get(context, (qualifier + " uint" + Twine(bits) + "_t").str());
}

unsigned bitsOfType(Type type) {
  auto opaque = dyn_cast<emitc::OpaqueType>(heldType(type));
  if (!opaque)
    return heldType(type).getIntOrFloatBitWidth();
  unsigned bits = kIndexBits;
  opaque.getValue().drop_until(llvm::isDigit).consumeInteger(10, bits);
  return bits;
}

Term::Term(Kind kind, unsigned width, std::vector<Term> operands)
    : kind(kind), width(width), operands(std::move(operands)) {}

Term::Term(Value value) : kind(Kind::Value), width(bitsOfType(value.getType())), value(value) {
  if (auto literal = value.getDefiningOp<emitc::LiteralOp>()) {
    kind = Kind::Number;
    literal.getValue().consumeInteger(10, constant);
  }
}

Term Term::number(uint64_t value, unsigned bits) {
  Term term(Kind::Number, bits);
  term.constant = value & allOnes(bits);
  return term;
}

Term Term::as(unsigned bits) const {
  if (kind == Kind::Number)
    return number(constant, bits);
  return bits == width ? *this : Term(Kind::Cast, bits, {*this});
}

Term Term::combine(Kind operation, const Term &other) const {
  const uint64_t a = constant;
  const uint64_t b = other.constant;
  if (kind == Kind::Number && other.kind == Kind::Number) {
    const std::array results{a + b, a - b, a * b, a & b, a | b, a ^ b, a << b % 64, a >> b % 64};
    return number(results.at(static_cast<size_t>(operation) - static_cast<size_t>(Kind::Add)),
                  width);
  }
  const bool isProduct = operation == Kind::Mul || operation == Kind::And;
  const bool isShift = operation == Kind::Shl || operation == Kind::Shr;
  const uint64_t neutral = operation == Kind::And ? allOnes(width) : operation == Kind::Mul ? 1 : 0;
  if ((is(0) && (isProduct || isShift)) || other.is(neutral))
    return *this;
  if ((other.is(0) && isProduct) || (is(neutral) && !isShift && operation != Kind::Sub))
    return other;
  return {operation, width, {*this, other}};
}

void Writer::collectValues(const Term &term, SmallVectorImpl<Value> &values) {
  if (term.kind == Term::Kind::Value && !llvm::is_contained(values, term.value))
    values.push_back(term.value);
  for (const Term &operand : term.operands)
    collectValues(operand, values);
}

/// C computes in `int` where that is wider, so each result is cast back to its own type. Only the
/// assignment of a wide one does that without a warning.
Value Writer::build(const Term &term, bool isRoot, function_ref<Value(Value)> in) {
  using Kind = Term::Kind;
  const Type type = typeOf(term);
  auto number = [&](uint64_t value) -> Value {
    return create<emitc::ConstantOp>(type, builder.getAttr<emitc::OpaqueAttr>(spell(value)));
  };
  if (term.kind == Kind::Number)
    return number(term.constant);
  if (term.kind == Kind::Value) {
    Value value = in(term.value);
    if (isa<emitc::LValueType>(value.getType()))
      value = create<emitc::LoadOp>(heldType(value.getType()), value);
    return isRoot ? create<emitc::CastOp>(type, value) : value;
  }
  const Term &first = term.operands.front();
  if (term.kind == Kind::Cast) {
    const bool narrows = first.isOperator() && term.bits() < first.bits();
    Value value = build(first, false, in);
    if (auto inner = value.getDefiningOp<emitc::CastOp>(); inner && narrows) {
      inner.getResult().setType(type);
      return inner;
    }
    return create<emitc::CastOp>(type, value);
  }
  const Term &second = term.operands.back();
  const bool isIndex = term.bits() == kIndexBits;
  Value lhs = build(first, false, in);
  // A product of two promoted values could overflow `int`.
  if (term.kind == Kind::Mul && !isIndex && term.bits() < 64 && first.kind != Kind::Number &&
      second.kind != Kind::Number)
    lhs = create<emitc::MulOp>(type, number(1), lhs);
  // A number may have fewer bits than what is shifted into it.
  if (term.kind == Kind::Shl && first.kind == Kind::Number)
    lhs = create<emitc::CastOp>(type, lhs);
  Value rhs = build(second, false, in);
  constexpr std::array<StringRef, 8> kNames{emitc::AddOp::getOperationName(),
                                            emitc::SubOp::getOperationName(),
                                            emitc::MulOp::getOperationName(),
                                            emitc::BitwiseAndOp::getOperationName(),
                                            emitc::BitwiseOrOp::getOperationName(),
                                            emitc::BitwiseXorOp::getOperationName(),
                                            emitc::BitwiseLeftShiftOp::getOperationName(),
                                            emitc::BitwiseRightShiftOp::getOperationName()};
  StringRef name = kNames.at(static_cast<size_t>(term.kind) - static_cast<size_t>(Kind::Add));
  Value result =
      builder.create(location, builder.getStringAttr(name), {lhs, rhs}, type)->getResult(0);
  const bool isPlain = isRoot ? isIndex || term.bits() >= 32 : isIndex && term.kind <= Kind::Mul;
  return isPlain ? result : create<emitc::CastOp>(type, result);
}

Value Writer::express(const Term &term, bool isInline) {
  if (term.kind == Term::Kind::Number)
    return create<emitc::LiteralOp>(typeOf(term), spell(term.constant));
  if (term.kind == Term::Kind::Value && term.value.getType() == typeOf(term))
    return term.value;
  SmallVector<Value> values;
  collectValues(term, values);
  auto expression = create<emitc::ExpressionOp>(typeOf(term), values, !isInline);
  const OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&expression.getRegion(), {}, ValueRange(values).getTypes(),
                                    SmallVector<Location>(values.size(), location));
  create<emitc::YieldOp>(build(term, true, [&](Value value) -> Value {
    return body->getArgument(llvm::find(values, value) - values.begin());
  }));
  return expression;
}

Value Writer::define(const Term &term) {
  if (term.kind == Term::Kind::Value && !isa<emitc::LValueType>(term.value.getType()))
    return term.value;
  return express(term, false);
}

Value Writer::element(Value array, const Term &at) {
  return create<emitc::SubscriptOp>(emitc::LValueType::get(heldType(array.getType())), array,
                                    ValueRange(define(at)));
}

Value Writer::load(Value array, const Term &at) {
  return create<emitc::LoadOp>(heldType(array.getType()), element(array, at));
}

void Writer::assign(Value variable, const Term &term) {
  create<emitc::AssignOp>(variable, express(term.as(bitsOfType(variable.getType())), true));
}

Value Writer::advance(Value pointer, const Term &by) {
  return by.is(0) ? pointer : create<emitc::AddOp>(pointer.getType(), pointer, define(by));
}

Value Writer::cast(Value pointer, Type type) {
  return pointer.getType() == type ? pointer : create<emitc::CastOp>(type, pointer);
}

Value Writer::variable(unsigned bits, StringRef qualifier) {
  return create<emitc::VariableOp>(
      emitc::LValueType::get(unsignedType(builder.getContext(), bits, qualifier)),
      builder.getAttr<emitc::OpaqueAttr>(spell(0)));
}

Value Writer::array(unsigned bits, int64_t count) {
  const Type type = unsignedType(builder.getContext(), bits);
  Value whole = create<emitc::VariableOp>(emitc::ArrayType::get(count, type),
                                          builder.getAttr<emitc::OpaqueAttr>(""));
  return create<emitc::AddressOfOp>(emitc::PointerType::get(type), element(whole, index(0)));
}

Value Writer::hiddenZero() { return define(variable(16, "volatile")); }

emitc::ForOp Writer::loop(const Term &from, const Term &to) {
  Value first = define(from);
  Value end = define(to);
  return create<emitc::ForOp>(first, end, index(1));
}

void Writer::repeat(const Term &from, const Term &to, function_ref<void(Term)> body) {
  emitc::ForOp made = loop(from, to);
  const OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(made.getBody()->getTerminator());
  body(made.getInductionVar());
}

void Writer::repeat(uint64_t from, uint64_t to, function_ref<void(Term)> body) {
  if (from < to)
    repeat(Term::number(from, kIndexBits), Term::number(to, kIndexBits), body);
}

void Writer::comment(const Twine &text) { create<emitc::VerbatimOp>(("/* " + text + " */").str()); }

} // namespace nttc::c
