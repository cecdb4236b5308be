// Cuts a function into steps, each of which is one kernel.
#include "compiler/ntt/Buffers.h"
#include "compiler/ntt/Passes.h"
#include "compiler/ntt/ProductKernels.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

/// Beyond this, a sum of many products of blocks is too much code for one kernel.
constexpr unsigned kLargestSummedBlock = 4;
/// The polynomials that a product's kernel reads beside its factors. Each takes a cursor.
constexpr size_t kMostAddends = 1;
/// A kernel that rotates strings of bits has code for two rows at each place where a rotation
/// wraps, and may have so many terms in all.
constexpr size_t kMostPackedTerms = 128;
/// The bytes of operands that such a kernel can keep in registers.
constexpr size_t kMostKeptBytes = 14;
/// The temporaries that may wait while another operand is computed, usually and where RAM is short.
constexpr size_t kMostWaiting = 2;
constexpr size_t kFrugalWaiting = 1;
/// The pointers that a frugal kernel leaves unused, so that it spills less.
constexpr size_t kSparedPointers = 1;

bool isTransform(Value value) { return isa<ForwardOp, InverseOp>(value.getDefiningOp()); }

/// Whether it can share a kernel with substitutions, which take the indices in any order.
bool suitsMoves(Operation *op) {
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case([](ConstantOp constant) { return llvm::all_equal(constant.getValues()); })
      .Case([](MapOp map) { return map.getKind() != MapKind::DecodePair; })
      .Default([](Operation *other) { return isa<AddOp, SubOp, ScaleOp>(other); });
}

/// Whether it moves the values of arguments, and all else suits that.
bool movesInPassing(func::FuncOp function) {
  auto suits = [&](Operation &op) {
    return llvm::TypeSwitch<Operation *, bool>(&op)
        .Case<ReadOp, WriteOp>(
            [&](auto access) { return isAddressable(access.getBuffer().getType()); })
        .Case([](SubstituteOp move) { return move.getValue().getDefiningOp<ReadOp>() != nullptr; })
        .Default(suitsMoves);
  };
  return !function.getOps<SubstituteOp>().empty() &&
         llvm::all_of(function.front().without_terminator(), suits);
}

/// As the function's arguments are ordered, so that the code does not depend on how it was written.
void orderFactors(ConvolveOp product) {
  auto numberOf = [](Value factor) {
    auto read = factor.getDefiningOp<ReadOp>();
    return read ? cast<BlockArgument>(read.getBuffer()).getArgNumber() : 0;
  };
  if (!product.isSparse() && numberOf(product.getLhs()) > numberOf(product.getRhs()))
    product->setOperands({product.getRhs(), product.getLhs()});
}

/// Turns one function into calls of kernels. A polynomial gets a home when it must: before and
/// after a transform, and where an expression has more operands than one kernel should take.
class Fuser {
public:
  Fuser(func::FuncOp function, zq::BufferType layout, Fusion fusion)
      : function(function), steps(function), homes(function), buffers(function, homes, layout),
        maxOperands(fusion.pointers - (fusion.frugal ? kSparedPointers : 0)),
        maxTemporaries(fusion.frugal ? kFrugalWaiting : kMostWaiting),
        sharesTransforms(fusion.sharesTransforms) {}

  void run() {
    for (ConvolveOp product : function.getOps<ConvolveOp>())
      orderFactors(product);
    if (isKernelAlready())
      return;
    for (auto &writes = buffers.writes; !writes.empty(); writes.erase(writes.begin())) {
      prepare(root());
      Home home = homes.lookup(root());
      if (buffers.overwritesArgument())
        postpone();
      else if (home.buffer != result() || home.range.hi > writes.front().getMax())
        deliver(result());
    }
    eraseNttOps(function);
  }

private:
  Value root() { return buffers.root(); }
  TypedValue<zq::BufferType> result() { return buffers.result(); }

  /// Does the first write, into `target`. An earlier home stays, since it is at least as exact.
  void deliver(Value target) {
    WriteOp write = buffers.writes.front();
    steps.call(stepFor(root(), target, write.getMax(), write));
    if (Home &home = homes[root()]; !home.buffer || home.buffer == target)
      home = {target, write.range()};
  }

  /// Leaves the value of the first write on the stack, and that write for last.
  void postpone() {
    WriteOp write = buffers.writes.front();
    if (root().getDefiningOp<ReadOp>() && isa<BlockArgument>(homes.at(root()).buffer))
      homes.readAgain(write.getValueMutable());
    if (Home home = homes.lookup(root()); !home.buffer || isa<BlockArgument>(home.buffer)) {
      Value waiting = buffers.allocate(result().getType());
      deliver(waiting);
      homes[root()] = {waiting, write.range()};
    }
    buffers.writes.push_back(write);
  }

  bool isKernelAlready() {
    std::optional<Kernel> kernel = Kernel::match(function);
    if (!kernel)
      return false;
    if (kernel->product() || isa<IndexType>(function.getArgumentTypes().back()))
      return true;
    if (movesInPassing(function))
      return pointersOf(root()) <= maxOperands;
    if (!kernel->transform)
      return !awaitsStep(root()) && !pairsPendingBlocks(root()) && embedsOnlyReads() &&
             pointersOf(root()) <= maxOperands;
    Value input = homes.stored(kernel->transform->getOperand(0));
    Home from = homes.lookup(input);
    return from.buffer == result() || (result().getType() == buffers.temporaryFor(root()) &&
                                       readsInPassing(root(), kernel->transform, input) &&
                                       from.type() == from.buffer.getType());
  }

  bool embedsOnlyReads() {
    return llvm::all_of(function.getOps<EmbedOp>(),
                        [&](EmbedOp embed) { return homes.canSee(embed); });
  }

  /// A kernel inverts or multiplies blocks at one place, and decode_pair looks at two.
  bool pairsPendingBlocks(Value value) {
    auto map = value.getDefiningOp<MapOp>();
    if (!map || map.getKind() != MapKind::DecodePair)
      return false;
    TransformAttr basis = map.getType().getTransform();
    return basis && (homes.countPending<InvertOp>(value) != 0 ||
                     (basis.blockSize() != 1 && homes.countPending<MulOp>(value) != 0));
  }

  /// The elements of a row share one pointer. Each inverse of blocks has one to the stack.
  size_t pointersOf(Value value) {
    TransformAttr basis = cast<PolyType>(value.getType()).getTransform();
    bool sharesRows =
        !basis || basis.blockSize() <= kLargestSummedBlock || homes.countPending<MulOp>(value) == 0;
    DenseSet<Value> distinct;
    for (Value source : homes.sources(value))
      distinct.insert(sharesRows ? homes.at(source).buffer : source);
    return distinct.size() + homes.countPending<InvertOp>(value);
  }

  size_t temporariesOf(Value value) {
    return llvm::count_if(homes.sources(value),
                          [](Value source) { return !source.getDefiningOp<ReadOp>(); });
  }

  /// Whether it needs an op that shares its kernel with no pointwise one.
  bool awaitsStep(Value value) {
    return homes.countPending<ForwardOp, InverseOp, ResizeOp, ConvolveOp, SubstituteOp>(value) != 0;
  }

  /// Gives homes to enough of what `value` depends on that one kernel can compute it.
  void prepare(Value value) {
    if (homes.contains(value))
      return;
    Operation *op = value.getDefiningOp();
    if (isTransform(value))
      return transform(value, op);
    if (move(value))
      return;
    if (isScaledInverse(value))
      return transform(value, op->getOperand(0).getDefiningOp());
    for (auto [number, operand] : llvm::enumerate(op->getOperands())) {
      if (multiply(value))
        return;
      Value earlier = op->getOperand(0);
      if (number == 1 && temporariesOf(earlier) >= maxTemporaries && awaitsStep(operand))
        settle(earlier);
      prepare(operand);
    }

    if (pairsPendingBlocks(value))
      settle(op->getOperand(0));
    if (auto embed = dyn_cast<EmbedOp>(op); embed && !homes.canSee(embed))
      compute(embed.getValue(), buffers.find(embed.getValue()), buffers.limitOf(embed.getValue()));
    if (auto resize = dyn_cast<ResizeOp>(op)) {
      if (!resize.getValue().getDefiningOp<EmbedOp>())
        settle(resize.getValue());
      return compute(value, buffers.find(value, {.isApart = true}), buffers.maxOf(value));
    }
    for (Value operand : op->getOperands())
      if (pointersOf(value) > maxOperands &&
          homes.sources(operand).size() + homes.countPending<InvertOp>(operand) > 1)
        settle(operand);
  }

  bool canDeliver(Value value, bool writesBits = false) {
    return value == root() && (writesBits || isAddressable(result().getType())) &&
           !buffers.overwritesArgument();
  }

  /// The product from which its own kernel can go on to `value`, if there is one.
  ConvolveOp productBehind(Value value) {
    if (auto product = value.getDefiningOp<ConvolveOp>())
      return product;
    const bool isLast = canDeliver(value, /*writesBits=*/true);
    if (!isLast && value == root())
      return nullptr;
    bool hasBits = !isAddressable(isLast ? result().getType() : buffers.temporaryFor(value));
    SmallVector<ConvolveOp> products;
    SetVector<Value> pending;
    pending.insert(value);
    size_t pointers = 0;
    for (size_t next = 0; next < pending.size(); ++next) {
      Operation *op = pending[next].getDefiningOp();
      if (const Home home = homes.lookup(pending[next]); home.buffer) {
        hasBits |= !isAddressable(home.type());
        if (++pointers > kMostAddends)
          return nullptr;
        continue;
      }
      // The write may rely on the bounds of a map, which a temporary would lose.
      if ((next != 0 && !isa<ConstantOp>(op) && !op->hasOneUse()) || (isa<MapOp>(op) && !isLast))
        return nullptr;
      if (auto product = dyn_cast<ConvolveOp>(op))
        products.push_back(product);
      else if (canFollowProduct(op))
        pending.insert_range(op->getOperands());
      else
        return nullptr;
    }
    return products.size() == 1 && (!hasBits || takesBits(products.front())) ? products.front()
                                                                             : nullptr;
  }

  void settleFactors(ConvolveOp product) {
    for (Value factor : product->getOperands()) {
      prepare(factor);
      const bool isAtHand = Factor::of(factor).stored.getDefiningOp<ReadOp>()
                                ? homes.sources(factor).size() == 1
                                : product.isSparse() && isOne(factor);
      if (!isAtHand)
        settle(factor);
    }
  }

  /// Whether a product's kernel has computed it. That reads both factors before it writes, so it
  /// may overwrite either.
  bool multiply(Value value) {
    if (ConvolveOp product = productBehind(value))
      settleFactors(product);
    // A constant that follows the product may have been given a home just now.
    ConvolveOp product = productBehind(value);
    if (!product)
      return false;
    if (canDeliver(value, takesBits(product)))
      deliver(result());
    else
      compute(value, buffers.find(value), buffers.maxOf(value));
    return true;
  }

  void settle(Value value) {
    if (!homes.contains(value))
      compute(value, buffers.find(value), buffers.limitOf(value));
  }

  /// An inverse takes a factor into its own scaling, but then cannot be one that the module has.
  bool isScaledInverse(Value value) {
    auto scale = value.getDefiningOp<ScaleOp>();
    auto inverse = scale ? scale.getValue().getDefiningOp<InverseOp>() : nullptr;
    return inverse && inverse->hasOneUse() &&
           !(sharesTransforms &&
             steps.findTransform(inverse, inverse.getValue(), buffers.temporaryFor(value),
                                 buffers.limitOf(value)));
  }

  /// Whether the first sweep of a transform should read `input` where it lies. That saves a copy,
  /// which is not worth a second kernel. Signed bytes also make a forward's first layer cheaper.
  bool readsInPassing(Value value, Operation *op, Value input) {
    Home from = homes.lookup(input);
    zq::BufferType target = buffers.temporaryFor(value);
    if (!from.buffer || sharesTransforms || isPacked(target) || isPacked(from.type()))
      return false;
    bool isSigned = from.type().getFormat() == zq::Format::Signed;
    // An inverse in natural order begins by exchanging values in place.
    if (auto inverse = dyn_cast<InverseOp>(op);
        inverse && (isSigned || inverse.getValue().getType().getTransform().getNatural()))
      return false;
    return (isSigned && from.type().getSize() == 1) ||
           !steps.findTransform(value, op->getOperand(0), target, buffers.limitOf(value));
  }

  /// `value` is the result of `op`, or a multiple of it.
  void transform(Value value, Operation *op) {
    Value input = op->getOperand(0);
    prepare(input);
    Value target = buffers.find(value);
    Int max = buffers.maxOf(value);
    auto forward = dyn_cast<ForwardOp>(op);
    if (forward && forward.getMax())
      max = std::min<Int>(max, forward.getMaxAttr().getInt());
    auto type = cast<zq::BufferType>(target.getType());
    Home from = homes.lookup(homes.stored(input));
    if (from.buffer != target && readsInPassing(value, op, homes.stored(input)))
      return run(value, homes.stored(input), from,
                 steps.findTransform(value, homes.stored(input), type, max, from), target, max);

    Home inPlace{target, {0, ringOf(value).getQ() - 1}};
    if (auto inverse = dyn_cast<InverseOp>(op); inverse && inverse.getMax())
      inPlace.range.hi = std::min<Int>(buffers.limitOf(input), inverse.getMaxAttr().getInt());
    from = homes.lookup(input);
    std::optional<Kernel> kernel = steps.findTransform(value, input, type, max);
    if (!kernel && forward && !sharesTransforms && !isPacked(type))
      kernel = steps.findTransform(value, input, type, max, inPlace);
    if (kernel)
      inPlace.range = argumentRange(kernel->function, kernel->function.getNumArguments() - 1);
    else if (from.buffer == target)
      inPlace.range = inPlace.range.join(from.range);
    if (from.buffer != target || !inPlace.range.contains(from.range))
      steps.call(stepFor(input, target, inPlace.range.hi));
    run(value, input, inPlace, kernel, target, max);
  }

  /// What one kernel would read to compute `value` with its substitutions. Empty if it has none, or
  /// if that would be too much. A lone substitution always has its operand.
  SetVector<Value> operandsOfMoves(Value value) {
    SetVector<Value> operands;
    SetVector<Value> pending;
    pending.insert(value);
    bool moves = false;
    for (size_t next = 0; next < pending.size(); ++next) {
      Value current = pending[next];
      Operation *op = current.getDefiningOp();
      // The write may rely on the bounds of a map, which a temporary would lose.
      if (isa<MapOp>(op) && !homes.contains(current) && !canDeliver(value))
        return {};
      if (homes.contains(current) || !(isa<SubstituteOp>(op) || suitsMoves(op))) {
        operands.insert(current);
      } else if (isa<SubstituteOp>(op)) {
        moves = true;
        operands.insert(op->getOperand(0));
      } else {
        pending.insert_range(op->getOperands());
      }
    }
    auto isComputed = [&](Value operand) { return !homes.isAddressable(operand); };
    // Such a map sees the very integers of an argument, in its own buffer.
    auto isSeenPacked = [&](Value operand) {
      return operand.getDefiningOp<ReadOp>() && isComputed(operand) &&
             llvm::any_of(operand.getUsers(), llvm::IsaPred<MapOp>);
    };
    const bool fits = operands.size() <= maxOperands &&
                      std::cmp_less_equal(llvm::count_if(operands, isComputed), maxTemporaries) &&
                      llvm::none_of(operands, isSeenPacked);
    return moves && (fits || value.getDefiningOp<SubstituteOp>()) ? operands : SetVector<Value>();
  }

  /// Leaves `operand` in whole bytes, for those substitutions and sums that `value` still needs.
  void unpack(Value operand, Value value) {
    if (homes.isAddressable(operand))
      return;
    const bool isRead = operand.getDefiningOp<ReadOp>();
    if (isRead && llvm::any_of(operand.getUsers(), llvm::IsaPred<MapOp>))
      operand = homes.readAgain(value.getDefiningOp()->getOpOperand(0));
    const Int max = isRead ? std::min(homes.at(operand).range.hi, buffers.limitOf(operand))
                           : buffers.limitOf(operand);
    compute(operand, buffers.find(operand, {.isAddressable = true}), max);
  }

  /// Whether its kernel may take the results in order, as strings of bits need it. That is no good
  /// for an automorphism, whose runs would be short.
  bool suitsBits(Value value) {
    auto scatters = [&](Value each) {
      auto move = each.getDefiningOp<SubstituteOp>();
      return move && !homes.contains(each) && move.getPower() != 1;
    };
    const size_t count = homes.countPending<SubstituteOp>(value);
    const size_t rows = std::min<size_t>(ringOf(value).getN(), 2 * kRow * (count + 1));
    return canDeliver(value, /*writesBits=*/true) && rows * count <= kMostPackedTerms &&
           llvm::none_of(homes.pendingFor(value), scatters);
  }

  /// Whether a kernel of substitutions has computed it, with the sums and maps that follow them.
  bool move(Value value) {
    const SetVector<Value> operands = operandsOfMoves(value);
    if (operands.empty())
      return false;
    for (Value operand : operands) {
      prepare(operand);
      if (!homes.contains(operand))
        unpack(operand, value);
    }
    // In order, no result can wait. What is moved may lie where the results go only if all of it
    // fits the registers.
    const bool fitsRegisters =
        isPacked(result().getType()) &&
        operands.size() * ringOf(value).getN() * result().getType().capacity().bytes() <=
            kMostKeptBytes;
    auto isInTheWay = [&](Value operand) {
      return !fitsRegisters && homes.at(operand).type() == result().getType() &&
             llvm::any_of(operand.getUsers(), llvm::IsaPred<SubstituteOp>);
    };
    const bool isInOrder = suitsBits(value) && (!isAddressable(result().getType()) ||
                                                llvm::none_of(operands, isInTheWay));
    for (Value operand : operands)
      if (!isInOrder || isInTheWay(operand))
        unpack(operand, value);
    if (canDeliver(value, isInOrder))
      deliver(result());
    else
      compute(value, buffers.find(value, {.isAddressable = true}), buffers.maxOf(value));
    return true;
  }

  void run(Value value, Value input, Home from, std::optional<Kernel> kernel, Value target,
           Int max) {
    if (kernel) {
      steps.call(*kernel, target, from);
      max = kernel->write.getMax();
    } else {
      Step step{value, {}, target, max};
      step.inputs[input] = from;
      steps.call(step);
    }
    homes[value] = {target, {0, max}};
  }

  Step stepFor(Value value, Value target, Int max, WriteOp write = nullptr) {
    Step step{value, {}, target, max, write};
    for (Value input : homes.sources(value))
      step.inputs[input] = homes.at(input);
    return step;
  }

  void compute(Value value, Value target, Int max) {
    steps.call(stepFor(value, target, max));
    homes[value] = {target, {0, max}};
  }

  func::FuncOp function;
  Steps steps;
  Homes homes;
  Buffers buffers;
  size_t maxOperands;
  size_t maxTemporaries;
  bool sharesTransforms;
};

} // namespace

LogicalResult fuse(ModuleOp module, Fusion fusion) {
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    auto writes = llvm::to_vector(function.getOps<WriteOp>());
    if (writes.empty() || function->hasAttr(kPlanAttr))
      continue;
    if (!isExpression(function))
      return function.emitError(
          "must take buffers, hold only ntt ops, and write its first argument once");
    zq::BufferType layout = writes[0].getBuffer().getType();
    if (auto chosen = module->getAttrOfType<TypeAttr>(kTemporaryAttr))
      layout = cast<zq::BufferType>(chosen.getValue());
    Interval range = writes[0].range();
    for (WriteOp write : writes)
      range = range.join(write.range());
    Fuser(function, layout, fusion).run();
    function->setAttr(zq::kResultAttr, zq::RangeAttr::get(module.getContext(), range));
  }
  return success();
}

} // namespace nttc::ntt
