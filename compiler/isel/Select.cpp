#include "compiler/isel/Select.h"

#include "compiler/avr/Target.h"
#include "compiler/isel/Demand.h"
#include "compiler/isel/Hints.h"
#include "compiler/isel/Memory.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace nttc::isel {
namespace {

class Selector {
public:
  Selector(func::FuncOp function, FunctionRanges proven, bool givesHints)
      : function(function), proven(std::move(proven)), ranges(this->proven.values),
        emitter(OpBuilder(function.getContext()), function.getLoc()),
        tables(emitter, mapping, function) {
    emitter.activityKey = emitter.builder.getStringAttr(avr::kActivityAttr);
    if (givesHints)
      emitter.hints = &hints.emplace(emitter, function);
  }

  LogicalResult run() {
    function.walk([&](zq::RoutineOp routine) { dissolve(routine); });
    demand = demandedBytes(function, ranges);
    fused = fusedTerms(function, ranges, demand);
    document();

    Block *old = &function.front();
    Block *body = emitter.builder.createBlock(&function.getBody(), function.end());
    for (BlockArgument argument : old->getArguments()) {
      Type type = argument.getType();
      if (isa<zq::BufferType>(type))
        type = emitter.builder.getType<avr::AddressType>();
      mapping.map(argument, body->addArgument(type, argument.getLoc()));
    }
    select(*old);
    func::ReturnOp::create(emitter.builder, function.getLoc());
    tables.finish();
    old->dropAllReferences();
    old->erase();
    function.setType(emitter.builder.getFunctionType(body->getArgumentTypes(), {}));
    function.removeArgAttrsAttr();
    if (emitter.lacksByte)
      return function.emitError("instruction selection lost a byte of a value");
    return success();
  }

private:
  /// Its bounds are known now, and sums can be fused across its edges.
  void dissolve(zq::RoutineOp routine) {
    Block *body = routine.getBody();
    for (auto [argument, input] : llvm::zip(body->getArguments(), routine.getInputs()))
      argument.replaceAllUsesWith(input);
    if (!body->without_terminator().empty())
      notes[&body->front()] = routine.getTitle().str() + ": " + ranges.at(routine).str();
    Value result = body->back().getOperand(0);
    for (Operation &op : llvm::make_early_inc_range(body->without_terminator())) {
      activities[&op] = routine.getActivityAttr();
      op.moveBefore(routine);
    }
    routine.replaceAllUsesWith(result);
    routine.erase();
  }

  void document() {
    SmallVector<Attribute> lines;
    if (auto doc = function->getAttrOfType<ArrayAttr>(kDocAttr))
      llvm::append_range(lines, doc);
    auto add = [&](const Twine &line) { lines.push_back(emitter.builder.getStringAttr(line)); };
    for (unsigned number = 0; number < function.getNumArguments(); ++number)
      if (auto range = function.getArgAttrOfType<zq::RangeAttr>(number, zq::kRangeAttr))
        add("argument " + Twine(number + 1) + " holds values in " + range.getValue().str());
    if (auto range = function->getAttrOfType<zq::RangeAttr>(zq::kResultAttr))
      add("proven: it leaves values in " + range.getValue().str());
    function->setAttr(kDocAttr, emitter.builder.getArrayAttr(lines));
  }

  StringAttr activityOf(Operation *op) {
    if (StringAttr known = activities.lookup(op))
      return known;
    StringRef name = "memory";
    if (isa<zq::MulOp>(op))
      name = "multiplication";
    // Outside a routine, a constant is added to keep a lazy value from going negative.
    else if (isa<zq::AddOp, zq::SubOp>(op))
      name = op->getOperand(1).getDefiningOp<zq::ConstantOp>() ? "reduction" : "addition";
    return emitter.builder.getStringAttr(name);
  }

  void comment(StringRef text) { avr::CommentOp::create(emitter.builder, emitter.location, text); }

  void select(Block &block) {
    RamAccess ram(emitter, mapping);
    for (Operation &op : block.without_terminator()) {
      if (auto name = dyn_cast<NameLoc>(op.getLoc()); name && op.getLoc() != emitter.location)
        comment(name.getName());
      emitter.location = op.getLoc();
      if (auto note = notes.find(&op); note != notes.end())
        comment("  " + note->second);
      emitter.activity = activityOf(&op);
      if (op.getNumResults() == 1 && isa<zq::IntType>(op.getResult(0).getType()))
        selectValue(&op, ram);
      else
        selectStatement(&op, ram);
      if (op.getNumRegions() != 0 || isa<func::CallOp, zq::CopyOp>(op))
        ram.forgetReads();
    }
    ram.finish();
  }

  void selectStatement(Operation *op, RamAccess &ram) {
    OpBuilder &builder = emitter.builder;
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](scf::ForOp loop) {
          auto counted = avr::LoopOp::create(
              builder, op->getLoc(), static_cast<unsigned>(zq::countOf(loop.getInductionVar())));
          mapping.map(loop.getInductionVar(), counted.getIndex());
          OpBuilder::InsertionGuard guard(builder);
          builder.setInsertionPointToEnd(counted.getBody());
          select(*loop.getBody());
        })
        .Case([&](zq::LayersOp loop) {
          auto made =
              avr::LayersOp::create(builder, op->getLoc(), loop.getLayers(), loop.getBlocks(),
                                    loop.getColumns(), loop.getMerges(), loop.getRestarts());
          made.addBody();
          mapping.map(loop.getBody()->getArguments(), made.getBody()->getArguments());
          OpBuilder::InsertionGuard guard(builder);
          builder.setInsertionPointToEnd(made.getBody());
          select(*loop.getBody());
        })
        .Case([&](zq::StoreOp store) {
          comment("  store: " + ranges.at(store.getValue()).str());
          ram.store(store, numbers.at(store.getValue()), storedBytes(store.getBuffer()));
        })
        .Case([&](zq::CopyOp copy) { ram.copy(copy); })
        .Case([&](zq::AddBitsOp sum) { ram.addBits(sum); })
        .Case([&](zq::SliceOp slice) { mapping.map(slice.getResult(), ram.slice(slice)); })
        .Case([&](zq::WindowOp window) {
          mapping.map(window.getResult(), ram.window(window, numbers.at(window.getDistance())));
        })
        .Case([&](zq::ScratchOp scratch) {
          mapping.map(scratch.getResult(),
                      avr::FrameOp::create(builder, op->getLoc(), scratch.getType().byteSize()));
        })
        .Case([&](zq::ElementOp element) {
          mapping.map(
              element.getResult(),
              avr::OffsetOp::create(builder, op->getLoc(), mapping.lookup(element.getArray()),
                                    ValueRange(), ArrayRef<int64_t>(),
                                    int64_t{element.getNumber()} * element.getType().byteSize()));
        })
        .Case([&](zq::SweepOp sweep) {
          emitter.prefersShifts = sweep.getButterflies() == 0;
          avr::SweepOp::create(builder, op->getLoc(), sweep.getTitle(), sweep.getButterflies(),
                               sweep.getCoefficients());
        })
        .Case([&](func::CallOp call) {
          auto addresses = llvm::map_to_vector(
              call.getOperands(), [&](Value buffer) { return mapping.lookup(buffer); });
          avr::CallOp::create(builder, op->getLoc(), call.getCallee(), addresses);
        });
  }

  /// Bytes that are zero on entry and in every store are left alone.
  unsigned storedBytes(TypedValue<zq::BufferType> buffer) {
    auto argument = dyn_cast<BlockArgument>(Value(buffer));
    if (!argument || !function.getArgAttr(argument.getArgNumber(), zq::kRangeAttr))
      return buffer.getType().getSize();
    auto [entry, isNew] =
        usedBytes.try_emplace(buffer, proven.stages.at(argument.getArgNumber()).bytes());
    if (isNew)
      for (Operation *user : buffer.getUsers())
        if (auto store = dyn_cast<zq::StoreOp>(user))
          entry->second = std::max(entry->second, ranges.at(store.getValue()).bytes());
    return entry->second;
  }

  void collectTerms(Operation *op, bool negative, Sum &sum) {
    if (isa<zq::MulOp>(op)) {
      emitter.activity = activityOf(op);
      sum.addProduct(numbers.at(op->getOperand(0)), numbers.at(op->getOperand(1)), negative);
      return;
    }
    for (OpOperand &operand : op->getOpOperands()) {
      bool sign = negative != (isa<zq::SubOp>(op) && operand.getOperandNumber() == 1);
      emitter.activity = activityOf(op);
      if (fused.contains(operand.get().getDefiningOp()))
        collectTerms(operand.get().getDefiningOp(), sign, sum);
      else
        sum.add(numbers.at(operand.get()), sign);
    }
  }

  SmallVector<Byte, 4> selectColumn(zq::ColumnOp column, unsigned width) {
    SmallVector<Byte, 4> bytes = tables.column(column, width);
    auto isInnerLoop = [&](Operation *user) { return user->getBlock() != column->getBlock(); };
    // Only a product asks for its bytes before its carry chain starts, and in this block.
    // A loop over layers reads its row in one order, so that both directions get the same table.
    if (llvm::any_of(column->getUsers(), isInnerLoop) || isa<zq::LayersOp>(column->getParentOp()) ||
        !llvm::all_of(column->getUsers(), llvm::IsaPred<zq::MulOp>))
      for (const Byte &byte : bytes)
        emitter.fetch(byte);
    return bytes;
  }

  SmallVector<Byte, 4> selectArithmetic(Operation *op, unsigned width) {
    if (const std::optional<Masking> masking = Masking::of(op, ranges)) {
      const Number &choice = numbers.at(masking->choice);
      Byte mask = choice.bytes.front();
      if (choice.range.lo == 0)
        mask = Byte::of(emitter.step<avr::NegOp>(emitter.use(mask)).byte);
      return keepUnder(emitter, mask, numbers.at(masking->number), width);
    }
    Sum sum(emitter, width);
    collectTerms(op, false, sum);
    emitter.activity = activityOf(op);
    SmallVector<Byte, 4> bytes = sum.emit();
    const auto [least, most] = ranges.at(op->getResult(0));
    for (auto [index, byte] : llvm::enumerate(bytes))
      if (least > 0 && least >> (8 * index) == most >> (8 * index))
        byte = Byte::constant(least >> (8 * index));
    return bytes;
  }

  void selectValue(Operation *op, RamAccess &ram) {
    Value result = op->getResult(0);
    Interval range = ranges.at(result);
    unsigned width = demand.lookup(result);
    if (range.isPoint())
      numbers[result] = Number::constant(range.lo);
    if (range.isPoint() || width == 0 || fused.contains(op))
      return;
    using Bytes = SmallVector<Byte, 4>;
    auto operand = [&]() -> const Number & { return numbers.at(op->getOperand(0)); };
    MovedBits moved;
    Bytes bytes =
        llvm::TypeSwitch<Operation *, Bytes>(op)
            .Case([&](zq::LoadOp load) { return ram.load(load, width, moved); })
            .Case([&](zq::ColumnOp column) { return selectColumn(column, width); })
            .Case([&](zq::LookupOp lookup) { return tables.lookup(lookup, operand()); })
            .Case([&](zq::ShrOp shift) {
              if (shift.getBy() < operand().moved.size())
                moved.assign(operand().moved.begin() + shift.getBy(), operand().moved.end());
              return shiftRight(emitter, operand(), shift.getBy(), width);
            })
            .Case([&](zq::AndOp mask) {
              if (llvm::isMask_64(mask.getBy()))
                moved = operand().moved;
              return maskBytes(emitter, emitter.bytesOf(operand(), width), mask.getBy());
            })
            .Case(
                [&](zq::LiftOp lifted) { return lift(emitter, operand(), lifted.getBy(), width); })
            .Default([&](Operation *) { return selectArithmetic(op, width); });
    Number &number = numbers[result] = Number::of(bytes, range);
    if (range.lo == 0)
      number.moved.append(moved.begin(),
                          moved.begin() + std::min<size_t>(moved.size(), bitsOf(range.hi)));
    if (hints)
      number.hint = hints->digits(op, number.bytes);
  }

  func::FuncOp function;
  FunctionRanges proven;
  const RangeMap &ranges;
  Emitter emitter;
  std::optional<Hints> hints;
  IRMapping mapping;
  FlashTables tables;
  Demand demand;
  DenseSet<Operation *> fused;
  DenseMap<Operation *, StringAttr> activities;
  DenseMap<Operation *, std::string> notes;
  DenseMap<Value, Number> numbers;
  DenseMap<Value, unsigned> usedBytes;
};

/// Bits are packed as they come, so their stores may skip only whole rows.
LogicalResult checkSelectable(func::FuncOp function) {
  DenseMap<Block *, std::pair<Value, uint64_t>> expected;
  WalkResult outcome = function.walk([&](Operation *op) -> WalkResult {
    if (auto copy = dyn_cast<zq::CopyOp>(op); copy && !copy.getCallee())
      return op->emitOpError("has no subroutine; run zq-outline-copies first");
    auto store = dyn_cast<zq::StoreOp>(op);
    if (!store || store.getBuffer().getType().getFormat() != zq::Format::Bits)
      return WalkResult::advance();
    std::pair<Value, uint64_t> here{store.getBuffer(), store.getOffset()};
    auto [next, isFirst] = expected.try_emplace(op->getBlock(), here);
    unsigned period = store.getBuffer().getType().period();
    bool startsAfresh = isFirst || next->second.second % period == 0;
    if (next->second.first != here.first ||
        (startsAfresh ? here.second % period != 0 : next->second != here))
      return op->emitOpError("leaves a gap in a string of bits");
    next->second.second = here.second + 1;
    return WalkResult::advance();
  });
  return failure(outcome.wasInterrupted());
}

} // namespace

LogicalResult selectInstructions(func::FuncOp function, bool givesHints) {
  FailureOr<FunctionRanges> ranges = analyseRanges(function);
  if (failed(ranges) || failed(checkSelectable(function)))
    return failure();
  return Selector(function, std::move(*ranges), givesHints).run();
}

} // namespace nttc::isel
