#include "compiler/ntt/Passes.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

bool isTransform(Value value) { return isa<ForwardOp, InverseOp>(value.getDefiningOp()); }

Interval argumentRange(func::FuncOp function, unsigned number) {
  auto range = function.getArgAttrOfType<zq::RangeAttr>(number, zq::kRangeAttr);
  return range ? range.getValue()
               : cast<zq::BufferType>(function.getArgument(number).getType()).capacity();
}

/// Where a polynomial is kept, and its bounds there.
struct Home {
  Value buffer;
  Interval range;
};

/// Turns one function into calls of kernels. A polynomial gets a home when it must: before and
/// after a transform, and where an expression has more operands than one kernel should take.
class Fuser {
public:
  Fuser(func::FuncOp function, WriteOp write, zq::BufferType temporary, Fusion fusion)
      : function(function), module(function->getParentOfType<ModuleOp>()), write(write),
        result(write.getBuffer()), temporary(temporary), builder(function.front().getTerminator()),
        maxOperands(fusion.frugal ? 3 : 4), maxTemporaries(fusion.frugal ? 1 : 2),
        sharesTransforms(fusion.sharesTransforms) {
    for (ReadOp read : function.getOps<ReadOp>())
      homes[read] = {read.getBuffer(),
                     argumentRange(function, cast<BlockArgument>(read.getBuffer()).getArgNumber())};
  }

  void run() {
    Value root = write.getValue();
    if (isKernelAlready(root))
      return;
    prepare(root);
    if (Home home = homes.lookup(root); home.buffer != result || home.range.hi > write.getMax())
      compute(root, result, write.getMax());
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(function.front())))
      if (isa<NttDialect>(op.getDialect()))
        op.erase();
  }

private:
  bool isKernelAlready(Value root) {
    std::optional<Kernel> kernel = Kernel::match(function);
    if (!kernel)
      return false;
    if (!kernel->transform)
      return isa<IndexType>(function.getArgumentTypes().back()) ||
             sources(root).size() <= maxOperands;
    Value input = kernel->transform->getOperand(0);
    return homes.at(input).buffer == result || (result.getType() == temporary && isNarrow(input));
  }

  /// Whether a transform of its own, with a cheaper first layer, is worth its flash.
  bool isNarrow(Value input) {
    auto read = input.getDefiningOp<ReadOp>();
    return read && read.getBuffer().getType().getFormat() == zq::Format::Signed &&
           temporary.getFormat() != zq::Format::Bits && !sharesTransforms;
  }

  /// The polynomials with homes from which `value` is computed, not looking through `except`.
  SetVector<Value> sources(Value value, Value except = {}) {
    SetVector<Value> found;
    SetVector<Value> pending;
    pending.insert(value);
    for (size_t next = 0; next < pending.size(); ++next) {
      Value current = pending[next];
      if (current == except)
        continue;
      if (homes.contains(current))
        found.insert(current);
      else
        pending.insert_range(current.getDefiningOp()->getOperands());
    }
    return found;
  }

  size_t temporariesOf(Value value) {
    return llvm::count_if(sources(value),
                          [](Value source) { return !source.getDefiningOp<ReadOp>(); });
  }

  bool awaitsTransform(Value value) {
    if (homes.contains(value))
      return false;
    return isTransform(value) ||
           llvm::any_of(value.getDefiningOp()->getOperands(),
                        [&](Value operand) { return awaitsTransform(operand); });
  }

  /// A buffer that nothing needs once `value` exists.
  Value freeBuffer(Value value, Value preferred = {}) {
    if (value == write.getValue() && result.getType() == temporary)
      return result;
    DenseSet<Value> needed;
    for (Value source : sources(write.getValue(), value)) {
      Value buffer = homes.at(source).buffer;
      needed.insert(buffer);
      // The caller may pass one object as this argument and as the result.
      if (isa<BlockArgument>(buffer) && buffer.getType() == result.getType())
        needed.insert(result);
    }
    SmallVector<Value> candidates(temporaries);
    if (result.getType() == temporary)
      candidates.insert(candidates.begin(), result);
    if (llvm::is_contained(candidates, preferred))
      candidates.insert(candidates.begin(), preferred);
    for (Value candidate : candidates)
      if (!needed.contains(candidate))
        return candidate;
    OpBuilder entry = OpBuilder::atBlockBegin(&function.front());
    return temporaries.emplace_back(zq::ScratchOp::create(entry, function.getLoc(), temporary));
  }

  /// Gives homes to enough of what `value` depends on that one kernel can compute it.
  void prepare(Value value) {
    if (homes.contains(value))
      return;
    Operation *op = value.getDefiningOp();
    if (isTransform(value))
      return transform(op);
    for (auto [number, operand] : llvm::enumerate(op->getOperands())) {
      Value earlier = op->getOperand(0);
      if (number == 1 && temporariesOf(earlier) >= maxTemporaries && awaitsTransform(operand))
        settle(earlier);
      prepare(operand);
    }
    for (Value operand : op->getOperands())
      if (sources(value).size() > maxOperands && sources(operand).size() > 1)
        settle(operand);
  }

  void settle(Value value) {
    if (!homes.contains(value))
      compute(value, freeBuffer(value),
              temporary.getFormat() == zq::Format::Bits
                  ? modulus() - 1
                  : static_cast<int64_t>(temporary.capacity().hi));
  }

  void transform(Operation *op) {
    Value input = op->getOperand(0);
    Value output = op->getResult(0);
    prepare(input);
    Home from = homes.lookup(input);
    Value target = freeBuffer(output, from.buffer);
    Int limit = output == write.getValue() ? write.getMax() : temporary.capacity().hi;
    bool narrow = isNarrow(input);
    Kernel kernel = transformKernel(op, narrow ? from : Home{}, limit);
    Interval accepted = argumentRange(kernel.function, narrow ? 1 : 0);
    if (!narrow && (from.buffer != target || !accepted.contains(from.range))) {
      compute(input, target, static_cast<int64_t>(accepted.hi));
      // The transform overwrites this copy, so others must still look where they did before.
      if (from.buffer)
        homes[input] = from;
      else
        homes.erase(input);
    }
    SmallVector<Value> operands{target};
    if (narrow)
      operands.push_back(from.buffer);
    func::CallOp::create(builder, op->getLoc(), kernel.function, operands);
    homes[output] = {target, {0, kernel.write.getMax()}};
  }

  /// A transform that the module has, or else a new one. It works in place unless given `source`.
  Kernel transformKernel(Operation *op, Home source, Int limit) {
    SmallVector<Type> types{temporary};
    if (source.buffer)
      types.push_back(source.buffer.getType());
    for (auto other : module.getOps<func::FuncOp>()) {
      std::optional<Kernel> kernel = Kernel::match(other);
      if (kernel && kernel->transform && kernel->transform->getName() == op->getName() &&
          kernel->write.getValue().getType() == op->getResult(0).getType() &&
          other.getArgumentTypes() == ArrayRef(types) && kernel->write.getMax() <= limit &&
          (!source.buffer || argumentRange(other, 1).contains(source.range)))
        return *kernel;
    }
    func::FuncOp callee = newKernel(types);
    OpBuilder inside = OpBuilder::atBlockEnd(&callee.front());
    IRMapping mapping;
    mapping.map(op->getOperand(0), read(inside, callee.getArguments().back(), op->getOperand(0),
                                        source.buffer ? source.range : Interval{0, modulus() - 1}));
    Operation *copy = inside.clone(*op, mapping);
    bool packed = temporary.getFormat() == zq::Format::Bits;
    return {callee, finish(inside, callee, copy->getResult(0), packed ? modulus() - 1 : limit),
            copy};
  }

  /// Calls a new pointwise kernel that leaves `value` in `target`.
  void compute(Value value, Value target, int64_t max) {
    SetVector<Value> inputs = sources(value);
    SmallVector<Value> operands{target};
    for (Value input : inputs)
      operands.push_back(homes.at(input).buffer);
    func::FuncOp callee = newKernel(ValueRange(operands).getTypes());
    OpBuilder inside = OpBuilder::atBlockEnd(&callee.front());
    IRMapping mapping;
    for (auto [input, argument] : llvm::zip(inputs, callee.getArguments().drop_front()))
      mapping.map(input, read(inside, argument, input, homes.at(input).range));
    finish(inside, callee, cloneTree(inside, value, mapping), max);
    func::CallOp::create(builder, value.getLoc(), callee, operands);
    homes[value] = {target, {0, max}};
  }

  static Value cloneTree(OpBuilder &inside, Value value, IRMapping &mapping) {
    if (!mapping.contains(value)) {
      for (Value operand : value.getDefiningOp()->getOperands())
        cloneTree(inside, operand, mapping);
      inside.clone(*value.getDefiningOp(), mapping);
    }
    return mapping.lookup(value);
  }

  func::FuncOp newKernel(TypeRange types) {
    OpBuilder outside(function);
    std::string name;
    do // NOLINT(cppcoreguidelines-avoid-do-while)
      name = (function.getName() + "_step" + Twine(++steps)).str();
    while (module.lookupSymbol(name));
    auto callee =
        func::FuncOp::create(outside, function.getLoc(), name, outside.getFunctionType(types, {}));
    callee.setPrivate();
    callee->setAttr(kDocAttr, outside.getStrArrayAttr({("a step of " + function.getName()).str()}));
    callee.addEntryBlock();
    return callee;
  }

  static Value read(OpBuilder &inside, BlockArgument buffer, Value like, Interval range) {
    cast<func::FuncOp>(buffer.getOwner()->getParentOp())
        .setArgAttr(buffer.getArgNumber(), zq::kRangeAttr,
                    zq::RangeAttr::get(inside.getContext(), range));
    return ReadOp::create(inside, like.getLoc(), like.getType(), buffer);
  }

  static WriteOp finish(OpBuilder &inside, func::FuncOp callee, Value value, Int max) {
    auto stored = WriteOp::create(inside, value.getLoc(), value, callee.getArgument(0),
                                  static_cast<uint64_t>(max));
    func::ReturnOp::create(inside, value.getLoc());
    return stored;
  }

  int64_t modulus() { return write.getValue().getType().getRing().getQ(); }

  func::FuncOp function;
  ModuleOp module;
  WriteOp write;
  Value result;
  zq::BufferType temporary;
  OpBuilder builder;
  size_t maxOperands;
  size_t maxTemporaries;
  bool sharesTransforms;
  DenseMap<Value, Home> homes;
  SmallVector<Value> temporaries;
  unsigned steps = 0;
};

} // namespace

LogicalResult fuse(ModuleOp module, Fusion fusion) {
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    auto writes = llvm::to_vector(function.getOps<WriteOp>());
    if (writes.empty() || function->hasAttr(kPlanAttr))
      continue;
    if (!isWellFormed(function))
      return function.emitError(
          "must take buffers, hold only ntt ops, and write its first argument once");
    zq::BufferType temporary = writes[0].getBuffer().getType();
    if (auto chosen = module->getAttrOfType<TypeAttr>(kTemporaryAttr))
      temporary = cast<zq::BufferType>(chosen.getValue());
    Int max = writes[0].getMax();
    Fuser(function, writes[0], temporary, fusion).run();
    function->setAttr(zq::kResultAttr, zq::RangeAttr::get(module.getContext(), {0, max}));
  }
  return success();
}

} // namespace nttc::ntt
