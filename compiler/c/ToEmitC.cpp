// The conversion patterns from exact zq ops to EmitC.
#include "compiler/c/Memory.h"
#include "compiler/c/Passes.h"
#include "compiler/c/Prepare.h"
#include "compiler/c/Tables.h"
#include "compiler/strategies/Strategy.h"
#include "dialects/Attributes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace nttc::c {
namespace {

using Limbs = Arithmetic::Limbs;

/// What the patterns share. They meet the ops in the order that these run.
struct State {
  Facts facts;
  Memory memory;
  Tables tables;
  llvm::StringMap<emitc::FuncOp> functions;

  // Those of the function at hand.
  Value zero;
  Value zeroForLoads;
  /// Where its windows are, by the bits of their words.
  std::map<unsigned, Value> work;
  /// For each window that is added to, the words from the nearest that it can reach.
  DenseMap<Value, Value> distances;
};

/// Where one op is being converted.
class Site : public Writer {
public:
  Site(Operation *op, ArrayRef<ValueRange> operands, ConversionPatternRewriter &rewriter,
       State &state)
      : Writer(rewriter, op->getLoc()), rewriter(rewriter), state(state), op(op),
        operands(operands) {}

  Arithmetic arithmetic() { return {*this, state.zero}; }
  unsigned width() { return state.facts.widths.at(op->getResult(0)); }

  ValueRange converted(Value operand) {
    return operands[llvm::find(op->getOperands(), operand) - op->getOperands().begin()];
  }

  Number number(Value value) {
    const ValueRange limbs = converted(value);
    return {{limbs.begin(), limbs.end()}, state.facts.ranges.at(value)};
  }

  Cursor cursor(Value buffer, ValueRange indices = {}, ArrayRef<int64_t> strides = {}) {
    SmallVector<Axis> axes;
    for (auto [index, stride] : llvm::zip(indices, strides))
      if (stride != 0)
        axes.push_back({converted(index)[0], state.facts.counts.at(index), stride});
    return state.memory.move({llvm::cast<zq::BufferType>(buffer.getType()), converted(buffer)[0]},
                             axes, *this);
  }

  template <typename Access>
  Cursor cursorOf(Access access) {
    return cursor(access.getBuffer(), access.getIndices(), access.getStrides());
  }

  /// Moves the ops of `body` to the insertion point.
  void take(Block *body, ValueRange arguments) {
    rewriter.inlineBlockBefore(body, builder.getInsertionBlock(), builder.getInsertionPoint(),
                               arguments);
  }

  ConversionPatternRewriter &rewriter;
  State &state;

private:
  Operation *op;
  ArrayRef<ValueRange> operands;
};

// Integers

Limbs compute(zq::ConstantOp op, Site &site) {
  return Number::constant(op.getInt(), site.width()).limbs;
}

template <auto method>
Limbs binary(Operation *op, Site &site) {
  const Number lhs = site.number(op->getOperand(0));
  return (site.arithmetic().*method)(lhs, site.number(op->getOperand(1)), site.width());
}

Limbs compute(zq::AddOp op, Site &site) { return binary<&Arithmetic::add>(op, site); }
Limbs compute(zq::SubOp op, Site &site) { return binary<&Arithmetic::subtract>(op, site); }
Limbs compute(zq::MulOp op, Site &site) { return binary<&Arithmetic::multiply>(op, site); }

Limbs compute(zq::ShrOp op, Site &site) {
  return site.arithmetic().shiftRight(site.number(op.getValue()), op.getBy(), site.width());
}

Limbs compute(zq::AndOp op, Site &site) {
  return site.arithmetic().mask(site.number(op.getValue()), op.getBy(), site.width());
}

Limbs compute(zq::LiftOp op, Site &site) {
  return site.arithmetic().lift(site.number(op.getValue()), op.getBy(), site.width());
}

Limbs compute(zq::LoadOp op, Site &site) {
  return {Memory::load(site.cursorOf(op), op.getOffsetAttr().getInt(), site)};
}

Limbs compute(zq::ColumnOp op, Site &site) {
  Term row = Term::number(0, kIndexBits);
  for (Value index : op.getIndices())
    row = row * site.state.facts.counts.at(index) + site.converted(index)[0];
  return {site.state.tables.entry(op.getValues(), row, site)};
}

Limbs compute(zq::LookupOp op, Site &site) {
  return {site.state.tables.scan(op.getValues(), site.number(op.getIndex()).limbs[0], site)};
}

template <typename Op>
struct IntegerPattern : OpConversionPattern<Op> {
  IntegerPattern(MLIRContext *context, State &state)
      : OpConversionPattern<Op>(context), state(state) {}

  LogicalResult matchAndRewrite(Op op, typename OpConversionPattern<Op>::OneToNOpAdaptor adaptor,
                                ConversionPatternRewriter &rewriter) const override {
    Site site(op, adaptor.getOperands(), rewriter, state);
    const Interval range = state.facts.ranges.at(op);
    Limbs limbs =
        range.isPoint() ? Number::constant(range.lo, site.width()).limbs : compute(op, site);
    // Where data first becomes one of two values, a compiler could choose between them.
    if (range.hi - range.lo == 1 && isa<zq::ShrOp, zq::AndOp>(op))
      limbs[0] = site.arithmetic().hide(limbs[0]);
    // It also follows a value through memory, where a second exclusive or would cancel the first.
    if (range.hi - range.lo == 1 && isa<zq::LoadOp>(op))
      limbs[0] = limbs[0] | Term(state.zeroForLoads).as(limbs[0].bits());
    auto values = llvm::map_to_vector(limbs, [&](const Term &limb) { return site.define(limb); });
    rewriter.replaceOpWithMultiple(op, {values});
    return success();
  }

  State &state;
};

// Buffers

Value lower(zq::ScratchOp op, Site &site) {
  const unsigned unit = unitOf(op);
  return site.array(unit, unitsIn(op.getType(), unit));
}

Value lower(zq::ElementOp op, Site &site) {
  return site.cursor(op.getArray()).addressOf(op.getNumber() * op.getType().getCount(), site);
}

Value lower(zq::SliceOp op, Site &site) {
  return site.cursor(op.getBuffer()).addressOf(op.getOffsetAttr().getInt(), site);
}

WindowShape shapeOf(zq::WindowOp op, const Facts &facts) {
  const Interval distance = facts.ranges.at(op.getDistance());
  const unsigned size = op.getType().getSize();
  return {std::bit_ceil(8 * size), op.getType().getCount(),
          static_cast<int64_t>(distance.hi / size - distance.lo / size)};
}

bool isAddedTo(zq::WindowOp op) { return llvm::any_of(op->getUsers(), llvm::IsaPred<zq::StoreOp>); }

/// The distance is a multiple of the size of a word, so a product with an inverse divides it.
Value lower(zq::WindowOp op, Site &site) {
  const WindowShape shape = shapeOf(op, site.state.facts);
  const Number distance = site.number(op.getDistance());
  const unsigned size = op.getType().getSize();
  const auto nearest = static_cast<int64_t>(distance.range.lo / size);
  Value source = site.cursorOf(op).addressOf(op.getOffsetAttr().getInt() + nearest, site);
  const int twos = std::countr_zero(size);
  const Term words = (distance.limbs[0].as(32) >> twos) * -negatedInverse(size >> twos, 32);
  if (isAddedTo(op))
    site.state.distances[op] = site.define(words - nearest);
  if (shape.reach == 0 || isAddedTo(op))
    return source;
  Value work = site.state.work.at(shape.bits);
  site.state.tables.slide(shape, work, source, words - nearest, site);
  return work;
}

void lower(zq::StoreOp op, Site &site) {
  auto storesToo = [&](Operation &later) {
    auto store = dyn_cast<zq::StoreOp>(later);
    return store && store.getBuffer() == op.getBuffer();
  };
  const zq::BufferType type = op.getBuffer().getType();
  const bool isLast = type.getFormat() == zq::Format::Bits &&
                      std::none_of(++op->getIterator(), op->getBlock()->end(), storesToo);
  const Term value = site.arithmetic().resize(site.number(op.getValue()), Memory::widthOf(type))[0];
  // `prepare` has left only the step.
  if (auto window = op.getBuffer().getDefiningOp<zq::WindowOp>())
    return site.state.tables.addAt(shapeOf(window, site.state.facts), site.converted(window)[0],
                                   site.state.distances.at(window), value, site);
  site.state.memory.store(value, site.cursorOf(op), op.getOffsetAttr().getInt(), isLast, site);
}

void lower(zq::CopyOp op, Site &site) {
  const Cursor from = site.cursor(op.getSource(), op.getIndices(), op.getSourceStrides());
  const Cursor to = site.cursor(op.getTarget(), op.getIndices(), op.getTargetStrides());
  const Interval range = from.type.capacity();
  const int64_t count = op.getCountAttr().getInt();
  for (int64_t step = 0; step < count; ++step) {
    const Number value{{Memory::load(from, op.getSourceOffsetAttr().getInt() + step, site)}, range};
    site.state.memory.store(site.arithmetic().resize(value, Memory::widthOf(to.type))[0], to,
                            op.getTargetOffsetAttr().getInt() + step, step + 1 == count, site);
  }
}

void lower(zq::AddBitsOp op, Site &site) {
  auto addressOf = [&](Value buffer, int64_t offset) {
    return site.cursor(buffer, op.getIndices(), op.getStrides()).addressOf(offset, site);
  };
  const Term first = Term::number(0, kIndexBits);
  Term sum = Term::number(0, 8);
  for (auto [buffer, offset] : llvm::zip(op.getSources(), op.getOffsets()))
    sum = sum ^ site.load(addressOf(buffer, offset), first);
  site.assign(site.element(addressOf(op.getTarget(), op.getOffsets().back()), first), sum);
}

// Loops and functions

void lower(zq::SweepOp op, Site &site) { site.comment(op.getTitle()); }

Value lower(arith::ConstantOp op, Site &site) {
  return site.index(cast<IntegerAttr>(op.getValue()).getInt());
}

void lower(scf::YieldOp, Site &) {}

void lower(scf::ForOp op, Site &site) {
  if (site.state.facts.independent.contains(op))
    site.create<emitc::VerbatimOp>(StringRef(kIndependentMacro));
  site.repeat(0, site.state.facts.counts.at(op.getInductionVar()),
              [&](const Term &index) { site.take(op.getBody(), site.define(index)); });
}

void lower(zq::LayersOp op, Site &site) {
  const LayerWalk walk = op.getWalk();
  auto index = [](uint64_t number) { return Term::number(number, kIndexBits); };
  site.repeat(0, walk.layers, [&](const Term &layer) {
    auto scaled = [&](unsigned first, bool grows) -> Term {
      return site.define(grows ? index(first) << layer : index(first) >> layer);
    };
    const Term blocks = scaled(walk.blocks, !walk.merges);
    const Term half = scaled(walk.columns, walk.merges);
    site.repeat(index(0), blocks, [&](const Term &block) {
      const Term passed =
          block + (walk.merges ? (index(walk.blocks) - blocks) * 2 : blocks - walk.blocks);
      const Value row = site.define(walk.restarts ? block
                                    : walk.merges ? index(walk.rows() - 1) - passed
                                                  : passed);
      site.repeat(index(0), half, [&](const Term &column) {
        const Value low = site.define(block * half * 2 + column);
        site.take(op.getBody(), {low, site.define(Term(low) + half), row});
      });
    });
  });
}

void lower(func::CallOp op, Site &site) {
  emitc::FuncOp callee = site.state.functions.at(op.getCallee());
  SmallVector<Value> pointers;
  for (auto [buffer, type] : llvm::zip(op.getOperands(), callee.getArgumentTypes()))
    pointers.push_back(site.cast(site.converted(buffer)[0], type));
  site.create<emitc::CallOp>(callee, pointers);
}

void lower(func::ReturnOp, Site &site) { site.create<emitc::ReturnOp>(Value()); }

/// Only the first argument is written.
Type plainTypeOf(BlockArgument argument) {
  if (argument.getType().isIndex())
    return unsignedType(argument.getContext(), kIndexBits);
  return emitc::PointerType::get(unsignedType(argument.getContext(), unitOf(argument),
                                              argument.getArgNumber() == 0 ? "" : "const"));
}

Type declaredTypeOf(BlockArgument argument, func::FuncOp function) {
  auto name = function.getArgAttrOfType<StringAttr>(argument.getArgNumber(), kTypeAttr);
  if (!name)
    return plainTypeOf(argument);
  const Type type = emitc::OpaqueType::get(argument.getContext(), name);
  return argument.getType().isIndex() ? type : emitc::PointerType::get(type);
}

void lower(func::FuncOp op, Site &site) {
  State &state = site.state;
  std::string summary = op.getName().str();
  if (auto lines = op->getAttrOfType<ArrayAttr>(kDocAttr))
    summary += ": " + llvm::join(lines.getAsValueRange<StringAttr>(), "; ");
  state.tables.enter(site.create<emitc::VerbatimOp>("/* " + summary + " */"));
  auto types = llvm::map_to_vector(
      op.getArguments(), [&](BlockArgument argument) { return declaredTypeOf(argument, op); });
  const std::string name = op.isPrivate() ? privateName(op.getName(), "Step") : op.getName().str();
  auto function = site.create<emitc::FuncOp>(name, site.builder.getFunctionType(types, {}));
  if (op.isPrivate())
    function.setSpecifiersAttr(site.builder.getStrArrayAttr({"static"}));
  if (Attribute wipes = op->getAttr(kWipesAttr); wipes && op.isPublic())
    function->setAttr(kWipesAttr, wipes);
  state.functions[op.getName()] = function;

  Block *body = site.builder.createBlock(&function.getBody(), {}, types,
                                         SmallVector<Location>(types.size(), site.location));
  SmallVector<Value> arguments;
  for (auto [given, argument] : llvm::zip(body->getArguments(), op.getArguments()))
    arguments.push_back(site.cast(given, plainTypeOf(argument)));
  state.zero = site.hiddenZero();
  state.zeroForLoads = site.hiddenZero();
  std::map<unsigned, int64_t> rooms;
  op.walk([&](zq::WindowOp window) {
    const WindowShape shape = shapeOf(window, state.facts);
    if (!isAddedTo(window))
      rooms[shape.bits] = std::max(rooms[shape.bits], shape.room());
  });
  for (auto [bits, room] : rooms)
    state.work[bits] = site.array(bits, room);
  site.take(&op.front(), arguments);
}

template <typename Op>
struct Pattern : OpConversionPattern<Op> {
  Pattern(MLIRContext *context, State &state) : OpConversionPattern<Op>(context), state(state) {}

  LogicalResult matchAndRewrite(Op op, typename OpConversionPattern<Op>::OneToNOpAdaptor adaptor,
                                ConversionPatternRewriter &rewriter) const override {
    Site site(op, adaptor.getOperands(), rewriter, state);
    if constexpr (std::is_void_v<decltype(lower(op, site))>) {
      lower(op, site);
      rewriter.eraseOp(op);
    } else {
      rewriter.replaceOp(op, lower(op, site));
    }
    return success();
  }

  State &state;
};

/// C compilers warn of what is not used.
void removeUnused(emitc::FuncOp function) {
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->getNumResults() == 1 && op->use_empty())
      op->erase();
  });
  auto builder = OpBuilder::atBlockBegin(&function.front());
  for (Value argument : function.getArguments())
    if (argument.use_empty())
      emitc::VerbatimOp::create(builder, function.getLoc(), builder.getStringAttr("(void){};"),
                                argument);
}

} // namespace

LogicalResult convertToEmitC(ModuleOp module) {
  FailureOr<Facts> facts = prepare(module);
  if (failed(facts))
    return failure();
  MLIRContext *context = module.getContext();
  State state;
  state.facts = std::move(*facts);
  RewritePatternSet patterns(context);
  patterns
      .add<IntegerPattern<zq::ConstantOp>, IntegerPattern<zq::AddOp>, IntegerPattern<zq::SubOp>,
           IntegerPattern<zq::MulOp>, IntegerPattern<zq::ShrOp>, IntegerPattern<zq::AndOp>,
           IntegerPattern<zq::LiftOp>, IntegerPattern<zq::LoadOp>, IntegerPattern<zq::ColumnOp>,
           IntegerPattern<zq::LookupOp>, Pattern<zq::ScratchOp>, Pattern<zq::ElementOp>,
           Pattern<zq::SliceOp>, Pattern<zq::WindowOp>, Pattern<zq::StoreOp>, Pattern<zq::CopyOp>,
           Pattern<zq::AddBitsOp>, Pattern<zq::SweepOp>, Pattern<zq::LayersOp>,
           Pattern<arith::ConstantOp>, Pattern<scf::ForOp>, Pattern<scf::YieldOp>,
           Pattern<func::FuncOp>, Pattern<func::CallOp>, Pattern<func::ReturnOp>>(context, state);
  ConversionTarget target(*context);
  target.addLegalDialect<emitc::EmitCDialect>();
  target.addLegalOp<ModuleOp>();
  // The facts are about the old values, which this mode keeps until the end.
  ConversionConfig config;
  config.allowPatternRollback = true;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(applyFullConversion(module, target, std::move(patterns), config)))
    return failure();
  llvm::for_each(module.getOps<emitc::FuncOp>(), removeUnused);
  for (auto table : llvm::to_vector(module.getOps<emitc::GlobalOp>()))
    if (SymbolTable::symbolKnownUseEmpty(table, module))
      table.erase();
  return success();
}

} // namespace nttc::c
