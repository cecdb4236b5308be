#include "compiler/isel/Hints.h"

#include "dialects/proof/Proof.h"
#include "dialects/zq/Zq.h"

using namespace mlir;

namespace nttc::isel {

Hints::Hints(Emitter &emitter, Operation *function) : emitter(emitter) {
  function->walk([&](Operation *op) { numbers.try_emplace(op, numbers.size()); });
}

Value Hints::valueOf(const Byte &byte) {
  if (byte.isConstant || byte.isZero())
    return proof::ByteOp::create(emitter.builder, emitter.location, static_cast<uint8_t>(byte.max));
  return byte.deferred ? byte.deferred->value : byte.value;
}

SmallVector<Value> Hints::valuesOf(ArrayRef<Byte> bytes) {
  return llvm::map_to_vector(bytes, [&](const Byte &byte) { return valueOf(byte); });
}

Value Hints::constant(Int value) {
  APInt bits(128, {static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64)});
  OpBuilder &builder = emitter.builder;
  return proof::ConstantOp::create(builder, emitter.location,
                                   builder.getIntegerAttr(builder.getIntegerType(128), bits));
}

Value Hints::product(const Byte &a, const Byte &b) {
  Value left = valueOf(a);
  return proof::ProductOp::create(emitter.builder, emitter.location, left, valueOf(b));
}

Value Hints::digits(Operation *source, ArrayRef<Byte> bytes) {
  // A column's bytes may not have been read yet, and the proof knows them by their contents.
  SmallVector<Value> values = valuesOf(isa<zq::ColumnOp>(source) ? ArrayRef<Byte>() : bytes);
  return proof::DigitsOp::create(emitter.builder, emitter.location, values, numbers.at(source));
}

Value Hints::sum(ArrayRef<Byte> bytes, Value previous, const Sum::Term &term) {
  SmallVector<Value> terms;
  if (term.hint)
    terms.push_back(term.hint);
  else
    for (const Byte &byte : term.bytes)
      terms.push_back(product(byte, Byte::constant(1)));
  if (term.factors)
    terms.push_back(product((*term.factors)[0], (*term.factors)[1]));
  previous = previous ? previous : constant(0);
  return proof::SumOp::create(emitter.builder, emitter.location, valuesOf(bytes), previous, terms,
                              term.position, term.negative);
}

Value Hints::sum(ArrayRef<Byte> bytes, Value previous, Int value) {
  return sum(bytes, previous, {.hint = constant(value)});
}

} // namespace nttc::isel
