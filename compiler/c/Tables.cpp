#include "compiler/c/Tables.h"

#include "compiler/analysis/Evaluator.h"
#include "compiler/c/Passes.h"

using namespace mlir;

namespace nttc::c {
namespace {

/// A loop of a multiple of so many turns needs no scalar tail beside its vector code.
constexpr int64_t kVectorWords = 16;

/// The words that still matter once the window has slid by `step`, or has not.
int64_t wordsAfter(WindowShape shape, int64_t step) {
  return static_cast<int64_t>(llvm::alignTo(shape.length + step - 1, kVectorWords));
}

int64_t largestStep(WindowShape shape) {
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(shape.reach)));
}

/// All ones if `at` is the secret `index`, whose top bit is clear, and otherwise zero.
Term maskAt(const Term &at, const Term &index, unsigned bits, Arithmetic &arithmetic) {
  return arithmetic.spread((((at.as(index.bits()) ^ index) - 1) >> (index.bits() - 1)).as(bits));
}

} // namespace

int64_t WindowShape::room() const { return wordsAfter(*this, largestStep(*this)) + kVectorWords; }

emitc::GlobalOp Tables::tableOf(ArrayRef<int64_t> values, Writer &writer) {
  emitc::GlobalOp &table = tables[values.vec()];
  if (table)
    return table;
  const unsigned bits = widthFor(bitsOfRange(rangeOfValues(values)));
  const Type type = unsignedType(writer.builder.getContext(), bits);
  const auto count = static_cast<int64_t>(values.size());
  auto entries = llvm::map_to_vector(values, [&](int64_t value) {
    return APInt(bits, value, /*isSigned=*/false, /*implicitTrunc=*/true);
  });
  const OpBuilder::InsertionGuard guard(writer.builder);
  writer.builder.setInsertionPoint(user);
  return table = writer.create<emitc::GlobalOp>(
             newName("table"), emitc::ArrayType::get(count, type),
             DenseElementsAttr::get(RankedTensorType::get(count, type), entries),
             /*extern_specifier=*/false, /*static_specifier=*/true, /*const_specifier=*/true);
}

Value Tables::entry(ArrayRef<int64_t> values, const Term &index, Writer &writer) {
  emitc::GlobalOp table = tableOf(values, writer);
  return writer.load(writer.create<emitc::GetGlobalOp>(table.getType(), table.getSymName()), index);
}

emitc::FuncOp Tables::addHelper(StringRef stem, StringRef summary, FunctionType type,
                                Writer &writer, Body body) {
  OpBuilder &builder = writer.builder;
  const OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(user);
  writer.comment(summary);
  auto helper = writer.create<emitc::FuncOp>(newName(stem), type);
  helper.setSpecifiersAttr(builder.getStrArrayAttr({"static"}));
  Block *block = builder.createBlock(&helper.getBody(), {}, type.getInputs(),
                                     SmallVector<Location>(type.getNumInputs(), writer.location));
  writer.create<emitc::ReturnOp>(body(block->getArguments(), writer));
  return helper;
}

Value Tables::scan(ArrayRef<int64_t> values, const Term &index, Writer &writer) {
  OpBuilder &builder = writer.builder;
  emitc::GlobalOp table = tableOf(values, writer);
  const unsigned bits = bitsOfType(table.getType());
  const unsigned indexBits = widthFor(bitsOf(values.size()) + 1);
  auto body = [&](ValueRange arguments, Writer &inside) {
    Arithmetic arithmetic(inside, inside.hiddenZero());
    Value found = inside.variable(bits);
    inside.repeat(0, values.size(), [&](const Term &at) {
      const Term mask = maskAt(at, arguments[0], bits, arithmetic);
      inside.assign(found, Term(found) | (mask & entry(values, at, inside)));
    });
    return inside.define(found);
  };
  emitc::FuncOp &helper = scans[table];
  if (!helper)
    helper = addHelper("scan", "One entry of a table, without an address that depends on it.",
                       builder.getFunctionType(unsignedType(builder.getContext(), indexBits),
                                               unsignedType(builder.getContext(), bits)),
                       writer, body);
  const Value argument =
      writer.cast(writer.define(index.as(indexBits)), helper.getArgumentTypes()[0]);
  return writer.create<emitc::CallOp>(helper, argument).getResult(0);
}

/// Each bit of the distance, from the highest, moves the words down under a mask.
void Tables::slide(WindowShape shape, Value work, Value source, const Term &distance,
                   Writer &writer) {
  OpBuilder &builder = writer.builder;
  const Type distanceType = unsignedType(builder.getContext(), 32);
  auto body = [&](ValueRange arguments, Writer &inside) {
    Arithmetic arithmetic(inside, inside.hiddenZero());
    Value words = arguments[0];
    auto fill = [&](int64_t from, int64_t to, function_ref<Term(const Term &)> word) {
      if (from < to)
        inside.create<emitc::VerbatimOp>(StringRef(kIndependentMacro));
      inside.repeat(from, to, [&](const Term &at) {
        const Term value = word(at);
        inside.assign(inside.element(words, at), value);
      });
    };
    auto move = [&](Value from, int64_t step, int64_t count) {
      const Term bit = (Term(arguments[2]) >> llvm::Log2_64(step)) & 1;
      const Term mask = inside.define(arithmetic.spread(bit).as(shape.bits));
      fill(0, count, [&](const Term &at) {
        const Term near = inside.load(from, at);
        return near ^ (mask & (near ^ inside.load(from, at + step)));
      });
    };
    // The first step reads no word of the source that the window cannot reach.
    const int64_t top = largestStep(shape);
    const int64_t given = shape.length + shape.reach;
    const int64_t kept = std::min(given, shape.room());
    move(arguments[1], top, given - top);
    fill(given - top, kept, [&](const Term &at) -> Term { return inside.load(arguments[1], at); });
    fill(kept, shape.room(), [&](const Term &) { return Term::number(0, shape.bits); });
    for (int64_t step = top / 2; step > 0; step /= 2)
      move(words, step, wordsAfter(shape, step));
    return Value();
  };
  const Type sourceType =
      emitc::PointerType::get(unsignedType(builder.getContext(), shape.bits, "const"));
  emitc::FuncOp &helper = slides[shape];
  if (!helper)
    helper = addHelper("slide", "A run of words from a secret place, without a secret address.",
                       builder.getFunctionType({work.getType(), sourceType, distanceType}, {}),
                       writer, body);
  const Value from = writer.cast(source, sourceType);
  const Value by = writer.cast(writer.define(distance.as(32)), distanceType);
  writer.create<emitc::CallOp>(helper, ValueRange{work, from, by});
}

void Tables::addAt(WindowShape shape, Value words, const Term &distance, const Term &step,
                   Writer &writer) {
  OpBuilder &builder = writer.builder;
  const unsigned indexBits = widthFor(bitsOf(shape.reach) + 1);
  const Type indexType = unsignedType(builder.getContext(), indexBits);
  const Type stepType = unsignedType(builder.getContext(), shape.bits);
  auto body = [&](ValueRange arguments, Writer &inside) {
    Arithmetic arithmetic(inside, inside.hiddenZero());
    inside.repeat(0, shape.reach + 1, [&](const Term &at) {
      const Term mask = maskAt(at, arguments[1], shape.bits, arithmetic);
      const Term sum = Term(inside.load(arguments[0], at)) + (mask & arguments[2]);
      inside.assign(inside.element(arguments[0], at), sum);
    });
    return Value();
  };
  emitc::FuncOp &helper = additions[shape];
  if (!helper)
    helper = addHelper("update", "Adds to the word at a secret place, without a secret address.",
                       builder.getFunctionType({words.getType(), indexType, stepType}, {}), writer,
                       body);
  const Value place = writer.cast(writer.define(distance.as(indexBits)), indexType);
  const Value amount = writer.cast(writer.define(step.as(shape.bits)), stepType);
  writer.create<emitc::CallOp>(helper, ValueRange{words, place, amount});
}

} // namespace nttc::c
