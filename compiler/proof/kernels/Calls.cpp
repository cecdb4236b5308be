// From a function's expression to its calls of kernels. A transform is an isomorphism of rings, so
// both sides are evaluated in the ring itself, where a transform changes only the basis.
#include "compiler/proof/Proofs.h"
#include "compiler/proof/Remembered.h"
#include "compiler/proof/kernels/Blocks.h"
#include "compiler/proof/kernels/Maps.h"

#include "llvm/ADT/TypeSwitch.h"

#include <deque>

using namespace mlir;

namespace nttc::proof {
namespace {

/// What a buffer holds.
struct Contents {
  /// The argument whose integers these still are, which have no basis until they are read.
  std::optional<unsigned> argument;
  /// Otherwise an element of the ring, as this type.
  Residue element;
  ntt::PolyType type;
  /// Nothing while it is empty.
  std::optional<Range> range;
};

/// The normal forms that both sides share. Atom i of a ring is x^i.
class Rings {
public:
  Residues &of(ntt::PolyType type) {
    ntt::RingAttr ring = type.getRing();
    return rings.try_emplace(ring.getAsOpaquePointer(), ring.getQ(), ring.getN()).first->second;
  }

  /// Null if it is no isomorphism.
  const Blocks *blocksOf(ntt::TransformAttr transform) {
    auto [entry, isNew] = transforms.try_emplace(transform.getAsOpaquePointer());
    if (isNew)
      entry->second = Blocks::of(transform);
    return entry->second ? &*entry->second : nullptr;
  }

  Residue argument(unsigned number, ntt::PolyType type) {
    std::string name = "arg" + std::to_string(number);
    return of(type).apply(
        name,
        {type.getAsOpaquePointer(), StringAttr::get(type.getContext(), name).getAsOpaquePointer()},
        {});
  }

  Residue constant(ntt::ConstantOp op) {
    auto [entry, isNew] = constants.try_emplace({op.getValuesAttr(), op.getType()});
    if (!isNew)
      return entry->second;
    ntt::TransformAttr transform = op.getType().getTransform();
    const Blocks *blocks = transform ? blocksOf(transform) : nullptr;
    uint64_t q = op.getType().getRing().getQ();
    ArrayRef<int64_t> values = op.getValues();
    std::vector<uint32_t> coefficients(values.begin(), values.end());
    for (unsigned degree = 0; blocks && degree < blocks->count; ++degree) {
      std::vector<uint32_t> row = blocks->inverseRow(degree);
      for (unsigned position = 0; position < blocks->size; ++position) {
        Int sum = 0;
        for (auto [block, factor] : llvm::enumerate(row))
          sum += values[block * blocks->size + position] * factor;
        coefficients[degree * blocks->size + position] = sum % q;
      }
    }
    std::vector<Residue> powers{{1}};
    while (powers.size() < values.size())
      powers.push_back(Residue::atom(powers.size()));
    return entry->second = of(op.getType()).combine(coefficients, powers);
  }

private:
  std::map<const void *, Residues> rings;
  std::map<const void *, std::optional<Blocks>> transforms;
  DenseMap<std::pair<Attribute, Type>, Residue> constants;
};

class Evaluation {
public:
  Evaluation(func::FuncOp function, Rings &rings) : function(function), rings(rings) {}

  /// What it leaves in its first argument.
  FailureOr<Contents> run() {
    Frame frame;
    for (BlockArgument argument : function.getArguments()) {
      frame.buffers[argument] = &buffers.emplace_back(argument);
      buffers.back().contents = {argument.getArgNumber(), {}, {}, entryRange(argument)};
    }
    if (failed(execute(function, frame)))
      return failure();
    if (buffers.front().contents.argument)
      return refuse(function) << "it never writes its result";
    return buffers.front().contents;
  }

private:
  struct Buffer {
    Value owner;
    Contents contents;
  };
  struct Frame {
    DenseMap<Value, Buffer *> buffers;
    DenseMap<Value, Residue> values;
  };

  InFlightDiagnostic fail(Operation *op) {
    InFlightDiagnostic error = refuse(function);
    if (auto inner = op->getParentOfType<func::FuncOp>(); inner != function)
      error << "in " << inner.getName() << ", ";
    return error;
  }

  LogicalResult execute(func::FuncOp body, Frame &frame) {
    if (llvm::is_contained(running, body))
      return refuse(body) << "it is recursive";
    running.push_back(body);
    for (Operation &op : body.front().without_terminator())
      if (failed(execute(&op, frame)))
        return failure();
    running.pop_back();
    return success();
  }

  LogicalResult execute(Operation *op, Frame &frame) {
    for (Type type : op->getResultTypes())
      if (auto poly = dyn_cast<ntt::PolyType>(type);
          poly && poly.getTransform() && !rings.blocksOf(poly.getTransform()))
        return fail(op) << "the blocks of " << poly.getTransform() << " do not split the ring";
    auto operand = [&](unsigned number) { return frame.values.at(op->getOperand(number)); };
    auto ring = [&]() -> Residues & {
      return rings.of(cast<ntt::PolyType>(op->getResult(0).getType()));
    };
    auto yield = [&](Residue element) {
      frame.values[op->getResult(0)] = std::move(element);
      return success();
    };
    return llvm::TypeSwitch<Operation *, LogicalResult>(op)
        .Case([&](zq::ScratchOp scratch) {
          frame.buffers[scratch] = &buffers.emplace_back(scratch);
          return success();
        })
        .Case<func::CallOp, ntt::ReadOp, ntt::WriteOp>(
            [&](auto known) { return access(known, frame); })
        .Case([&](ntt::ConstantOp constant) { return yield(rings.constant(constant)); })
        .Case([&](ntt::AddOp) { return yield(ring().add(operand(0), operand(1))); })
        .Case([&](ntt::SubOp) { return yield(ring().subtract(operand(0), operand(1))); })
        .Case([&](ntt::MulOp) { return yield(ring().multiply(operand(0), operand(1))); })
        .Case([&](ntt::ScaleOp scale) {
          return yield(ring().scale(operand(0), scale.getFactor() % ring().q));
        })
        .Case<ntt::ForwardOp, ntt::InverseOp>([&](auto) { return yield(operand(0)); })
        .Case([&](ntt::MapOp map) -> LogicalResult {
          bool isCanonical = true;
          if (auto read = map.getValue().getDefiningOp<ntt::ReadOp>();
              read && seesWhatWasRead(map)) {
            const Contents &contents = frame.buffers.at(read.getBuffer())->contents;
            isCanonical = Range{0, ring().q - 1}.contains(*contents.range);
            if (!isCanonical && !contents.argument)
              return fail(op) << "a map sees values in " << contents.range->str();
          }
          return yield(applyMap(map, {{operand(0), isCanonical}}, ring()));
        })
        .Default([&](Operation *) { return fail(op) << op->getName() << " has no definition"; });
  }

  LogicalResult access(func::CallOp call, Frame &frame) {
    auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
    if (callee.isExternal() || function.getArgumentTypes().back().isIndex() ||
        !llvm::all_of(call.getOperandTypes(), llvm::IsaPred<zq::BufferType>))
      return fail(call) << "a call has no body, or works on chunks";
    Frame inner;
    for (auto [argument, operand] : llvm::zip_equal(callee.getArguments(), call.getOperands())) {
      Buffer *buffer = inner.buffers[argument] = frame.buffers.at(operand);
      // A kernel may rely on these bounds even where it does not read, to leave zero bytes alone.
      std::optional<Range> assumed = entryRange(argument);
      const std::optional<Range> &found = buffer->contents.range;
      if (assumed && (!found || !assumed->contains(*found)))
        return fail(call) << callee.getName() << " takes values in " << assumed->str()
                          << ", and is given " << (found ? found->str() : "none");
    }
    return execute(callee, inner);
  }

  LogicalResult access(ntt::ReadOp read, Frame &frame) {
    auto &[owner, contents] = *frame.buffers.at(read.getBuffer());
    const Buffer &result = buffers.front();
    if (!contents.range)
      return fail(read) << "it reads a buffer that holds nothing";
    if (owner != result.owner && mayAlias(owner, result.owner) && !result.contents.argument)
      return fail(read) << "it reads arg" << *contents.argument
                        << " after the result, which may be the same, is written";
    if (!contents.argument &&
        (contents.type != read.getType() ||
         read.getBuffer().getType().getCount() != contents.type.getRing().getN()))
      return fail(read) << "it reads " << read.getType() << " where " << contents.type
                        << " was written, or a part of it";
    frame.values[read] =
        contents.argument ? rings.argument(*contents.argument, read.getType()) : contents.element;
    return success();
  }

  LogicalResult access(ntt::WriteOp write, Frame &frame) {
    Buffer &buffer = *frame.buffers.at(write.getBuffer());
    if (isa<BlockArgument>(buffer.owner) && &buffer != &buffers.front())
      return fail(write) << "it writes arg" << *buffer.contents.argument;
    buffer.contents = {std::nullopt, frame.values.at(write.getValue()), write.getValue().getType(),
                       Range{0, write.getMax()}};
    return success();
  }

  func::FuncOp function;
  Rings &rings;
  /// The result is the first.
  std::deque<Buffer> buffers;
  SmallVector<func::FuncOp> running;
};

} // namespace

LogicalResult proveCalls(ModuleOp module) {
  Rings rings;
  return compareWithRemembered(
      module, [&](func::FuncOp before, func::FuncOp after) -> LogicalResult {
        // A new kernel means what its callers need it to.
        if (!before)
          return after.isPrivate() ? success() : refuse(after) << "it has no definition";
        if (failed(checkSameArguments(before, after)))
          return failure();
        FailureOr<Contents> wanted = Evaluation(before, rings).run();
        FailureOr<Contents> found = failed(wanted) ? wanted : Evaluation(after, rings).run();
        if (failed(found))
          return failure();
        if (found->type != wanted->type)
          return refuse(after) << "it leaves " << found->type << " for " << wanted->type;
        if (found->element != wanted->element)
          return refuse(after) << "its result differs from its expression: "
                               << rings.of(found->type)
                                      .difference(found->element, wanted->element, [](uint32_t i) {
                                        return "x^" + std::to_string(i);
                                      });
        if (!wanted->range->contains(*found->range))
          return refuse(after) << "its result lies in " << found->range->str() << ", not in "
                               << wanted->range->str();
        return success();
      });
}

} // namespace nttc::proof
