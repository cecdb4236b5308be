// A pointwise expression as one sweep over memory. Every load of an index comes before the store to
// it, so the result may be the same object as an argument.
#include "compiler/math/Modular.h"
#include "compiler/ntt/BlockProducts.h"
#include "compiler/ntt/Linear.h"
#include "compiler/ntt/LowerNorm.h"
#include "compiler/ntt/ProductKernels.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>
#include <set>

using namespace mlir;

namespace nttc::ntt {
namespace {

/// In coefficients. A tile takes two words of stack for each, and up to six in larger blocks.
constexpr unsigned kLargestInvertedTile = 128;
/// Rolled products in one loop body, where each takes a pointer.
constexpr unsigned kMostSlidingProducts = 2;
/// Unpacked operands that each have a buffer, and so a pointer, of their own.
constexpr unsigned kMostTilesApart = 4;
/// The terms of one product that a loop body may have, so as to cover whole bytes of packed values.
constexpr unsigned kMostPackedTerms = 100;

/// The copies of a loop's code that may spare it a table.
constexpr size_t kMostStretches = 4;

/// The terms of a sum by the size of their factors, each with whether it is subtracted.
using Multiples = llvm::MapVector<int64_t, SmallVector<std::pair<Value, bool>>>;

void collectMultiples(Value poly, bool isSubtracted, Multiples &multiples, bool isRoot = false) {
  Operation *op = poly.getDefiningOp();
  const bool isOwn = isRoot || poly.hasOneUse();
  if (isOwn && isa<AddOp, SubOp>(op)) {
    collectMultiples(op->getOperand(0), isSubtracted, multiples);
    collectMultiples(op->getOperand(1), isSubtracted != isa<SubOp>(op), multiples);
  } else if (auto scale = dyn_cast<ScaleOp>(op);
             isOwn && scale && !hasProductTerm(scale.getValue())) {
    const int64_t factor = centred(scale.getFactor(), scale.getType().getRing().getQ());
    multiples[std::abs(factor)].emplace_back(scale.getValue(), isSubtracted != (factor < 0));
  } else {
    multiples[1].emplace_back(poly, isSubtracted);
  }
}

class PointwiseLowering {
public:
  PointwiseLowering(Kernel kernel, const Plan &plan, LoopNest &nest)
      : function(kernel.function), write(kernel.write), plan(plan), nest(nest), ring(kernel.ring()),
        q(ring.getQ()), result(View::whole(write.getBuffer())), linear(nest, q),
        products(kernel, plan, nest,
                 [this](Value poly, unsigned at, bool afresh) {
                   if (afresh && isa<ReadOp, ConstantOp>(poly.getDefiningOp()))
                     known.erase({poly, at});
                   return valueAt(poly, at);
                 }),
        inverses(llvm::to_vector(function.getOps<InvertOp>())), block(products.blockSize()) {
    for (ReadOp read : function.getOps<ReadOp>())
      views[read] = View::of(read);
  }

  void run() {
    auto map = write.getValue().getDefiningOp<MapOp>();
    bool pairs = map && map.getKind() == MapKind::DecodePair;
    auto norm = write.getValue().getDefiningOp<NormOp>();
    unsigned count = norm ? ring.getN() : result.grid.size();
    if (Value chunk = function.getArguments().back(); isa<IndexType>(chunk.getType())) {
      auto chunks = static_cast<unsigned>(zq::countOf(chunk));
      count = (pairs ? ring.getN() / 2 : ring.getN()) / chunks;
      nest.supply(chunk, {chunks, count});
    }
    nest.create<zq::SweepOp>("pointwise", 0, count);
    result.stage = nest.newStage();
    if (norm)
      tally.emplace(norm, count, result, nest);
    size_t packed = llvm::count_if(views, [](auto &entry) { return entry.second.isPacked(); });
    if (!inverses.empty() || packed > kMostTilesApart ||
        llvm::range_size(function.getOps<MulOp>()) > 1)
      nest.poolScratch();
    if ((result.isPacked() || packed != 0) && !pairs &&
        (plan.tiled || isRolled() || unitFor(result) * block > kMostPackedTerms))
      runTiled(count);
    else if (count == ring.getN() && inverses.empty() && !isRolled())
      runInStretches();
    else
      runOver(count, result);
  }

  void finish(ConvolveOp product, Value coefficient, unsigned at) {
    known.clear();
    known[{product, at}] = {coefficient};
    result.stage = nest.newStage();
    store(result, at);
  }

  Value resultOf(Leaf given) {
    leaf = given;
    return resultAt(0);
  }

private:
  [[nodiscard]] bool isRolled() const { return plan.rolled && block != 1; }

  /// Where the constants are one number but for a few places, as in `a + 1`, those places get code
  /// of their own, and the loops between them need no table.
  void runInStretches() {
    const unsigned n = ring.getN();
    const unsigned unit = unitFor(result);
    std::set<unsigned> cuts{n};
    for (ConstantOp constant : function.getOps<ConstantOp>()) {
      SmallVector<int64_t> sorted(constant.getValues());
      llvm::sort(sorted);
      for (auto [index, value] : llvm::enumerate(constant.getValues()))
        if (const unsigned start = index - index % unit; value != sorted[n / 2])
          cuts.insert({start, std::min(n, start + unit)});
    }
    cuts.erase(0);
    if (cuts.size() > kMostStretches || block != 1)
      cuts = {n};
    unsigned start = 0;
    for (const unsigned end : cuts) {
      nest.from(start, [&] { runOver(end - start, result); });
      start = end;
    }
  }

  void runTiled(unsigned count) {
    Span tile{std::min(count, std::lcm(kRow, block))};
    llvm::MapVector<Value, View> packed;
    for (auto &[value, view] : views)
      if (view.isPacked())
        packed[value] = std::exchange(view, nest.scratch(tile, view.type().capacity().hi));
    View words = result.isPacked() ? nest.scratch(tile, write.getMax()) : result;
    nest.forEachRun(count, tile.count, [&](unsigned length) {
      if (result.isPacked())
        words.stage = nest.newStage();
      for (auto &[value, view] : packed)
        nest.copyRows(view, views[value], Span{length});
      runOver(length, words);
      if (result.isPacked())
        nest.copyRows(words, result, Span{length});
    });
  }

  /// The fewest values that are whole blocks, and whole bytes in every buffer.
  [[nodiscard]] unsigned unitFor(const View &to) const {
    unsigned unit = std::lcm(block, to.type().period());
    for (const auto &[value, view] : views)
      unit = std::lcm(unit, view.type().period());
    return unit;
  }

  void runOver(unsigned count, const View &to) {
    auto finish = [&](unsigned length, unsigned unroll) {
      compute(write.getValue(), length, std::lcm(unitFor(to), unroll),
              [&](unsigned at) { store(to, at); });
    };
    if (inverses.empty())
      return finish(count, plan.unroll);
    // Here a plan's unrolling says how many blocks are inverted together, on the stack.
    const unsigned batch = plan.unroll == 1 ? 1 : 2 * plan.unroll * plan.unroll;
    const unsigned unit = unitFor(to);
    unsigned tile = unit;
    while (tile < std::min(batch * block, kLargestInvertedTile))
      tile *= 2;
    if (count % tile != 0)
      tile = std::max(unit, std::min(tile, kLargestInvertedTile / unit * unit));
    while (tile > unit && count % tile != 0)
      tile -= unit;
    const Int max = maxOfBytes(bytesOf(q));
    nest.forEachRun(count, tile, [&](unsigned length) {
      for (InvertOp inverse : inverses) {
        View words = nest.scratch(Span{tile}, max);
        compute(inverse.getValue(), length, unitFor(words),
                [&](unsigned at) { nest.store(valueAt(inverse.getValue(), at), words, at, max); });
        invertBlocks(inverse.getType().getTransform(), words, length / block, nest);
        views[inverse] = words;
      }
      finish(length, 1);
    });
  }

  /// Runs `use` for each of `count` indices, where the values of `poly` can be had.
  void compute(Value poly, unsigned count, unsigned unrolled, function_ref<void(unsigned)> use) {
    if (!isRolled())
      return sweep(count, unrolled, use);
    SetVector<Value> needed;
    needed.insert(poly);
    for (size_t next = 0; next < needed.size(); ++next)
      if (!views.contains(needed[next]))
        needed.insert_range(needed[next].getDefiningOp()->getOperands());
    auto wanted = llvm::filter_to_vector(function.getOps<MulOp>(),
                                         [&](MulOp product) { return needed.contains(product); });
    nest.forEach(Span{count / block, block}, [&] {
      if (wanted.size() > kMostSlidingProducts)
        multiplyInTurn(wanted);
      else
        llvm::for_each(wanted, [&](MulOp product) { copyFactors(product); });
      sweep(block, 1, use);
    });
    for (MulOp product : wanted)
      views.erase(product);
  }

  void copyFactors(MulOp product) {
    sweep(block, 1, [&](unsigned at) { products.copyFactors(product, at); });
  }

  /// Leaves one block of each product on the stack, where they share a pointer.
  void multiplyInTurn(ArrayRef<MulOp> wanted) {
    const Int max = maxOfBytes(std::max(2U, bytesOf(q)));
    View slot = nest.scratch(Span{block}, max, wanted.size());
    for (MulOp product : wanted) {
      copyFactors(product);
      slot.stage = nest.newStage();
      sweep(block, 1, [&](unsigned at) { nest.store(valueAt(product, at), slot, at, max); });
      products.releaseCopies(product);
      views[product] = slot;
      slot.start += block;
    }
  }

  void sweep(unsigned count, unsigned unrolled, function_ref<void(unsigned)> body) {
    nest.forEachRun(count, unrolled, [&](unsigned length) {
      known.clear();
      products.startBody();
      bool descends = plan.descending && !result.isPacked() && !isRolled();
      for (unsigned at = 0; at < length; ++at)
        body(descends ? at + block - 1 - 2 * (at % block) : at);
      if (tally)
        tally->flush(length);
    });
  }

  void store(const View &to, unsigned at) {
    if (tally) {
      for (Value poly : write.getValue().getDefiningOp()->getOperands()) {
        const Addend term = upToSignAt(poly, at);
        tally->add(term.value, term.range);
      }
      return;
    }
    // Operands that are read again must still be there, so a block's results wait for each other.
    for (unsigned next = at; plan.sums && plan.rereads && at % block == 0 && next < at + block;
         ++next) {
      Value value = valueAt(write.getValue(), next);
      Int max = std::max<Int>(q - 1, write.getMax());
      known[{write.getValue(), next}] = {nest.create<zq::ReduceOp>(value, max, zq::RangeAttr())};
    }
    nest.store(resultAt(at), to, at, write.getMax());
  }

  Value resultAt(unsigned at) {
    const Addend found = settledAt(write.getValue(), at);
    Value value = found.value;
    if (found.range && write.range().contains(*found.range) && found.range->lo >= -write.range().hi)
      return value;
    // What holds fewer than q values is only given those that it can take as they are.
    if (write.getBuffer().getType().getFormat() == zq::Format::Signed &&
        write.range().hi - write.range().lo == q - 1)
      value = buildSigned(value, write.range(), nest);
    return value;
  }

  std::optional<Interval> rangeIfRead(Value value) {
    auto read = value.getDefiningOp<ReadOp>();
    if (!read)
      return std::nullopt;
    auto range = function.getArgAttrOfType<zq::RangeAttr>(
        cast<BlockArgument>(read.getBuffer()).getArgNumber(), zq::kRangeAttr);
    return range ? range.getValue() : read.getBuffer().getType().capacity();
  }

  /// The k for which a sum of products is scaled by 1 / 256^k, which also reduces it. Otherwise 0.
  [[nodiscard]] unsigned montgomerySteps(ScaleOp scale) const {
    if (hasProductTerm(scale.getValue()))
      for (unsigned bytes = std::max(2U, bytesOf(q)) + 1; bytes > 0; --bytes)
        if (residue(scale.getFactor() * powerOfTwo(8 * bytes), q) == 1)
          return bytes;
    return 0;
  }

  Addend scaleAt(ScaleOp scale, unsigned at) {
    if (unsigned bytes = montgomerySteps(scale))
      return {nest.create<zq::ModDivideOp>(valueAt(scale.getValue(), at), bytes, zq::RangeAttr())};
    return linear.scale(addendAt(scale.getValue(), at), centred(scale.getFactor(), q));
  }

  /// The integers that a map takes without a reduction, beside those in [0, q).
  [[nodiscard]] std::optional<Interval> widerDomainOf(MapKind kind) const {
    if (kind == MapKind::Mod)
      return Interval{-((q - 1) / 2), q / 2};
    return kind == MapKind::Nonzero ? std::optional(Interval{1 - q, q - 1}) : std::nullopt;
  }

  Value mapAt(MapOp map, unsigned at) {
    MapKind kind = map.getKind();
    std::optional<Interval> asRead = rangeIfRead(map.getValue());
    if (kind != MapKind::Decompress && kind != MapKind::Recentre && kind != MapKind::Exceeds)
      asRead.reset();
    const std::optional<Interval> domain = widerDomainOf(kind);
    SmallVector<Value> values;
    for (unsigned half :
         Grid(Span{kind == MapKind::DecodePair ? 2U : 1U, ring.getN() / 2}).indices()) {
      const auto [value, range, isNegated] = kind == MapKind::Nonzero
                                                 ? upToSignAt(map.getValue(), at)
                                                 : settledAt(map.getValue(), at + half);
      if (domain && range && !range->isPoint() && domain->contains(*range))
        asRead = range;
      values.push_back(asRead ? value : nest.create<zq::ReduceOp>(value, q - 1, zq::RangeAttr()));
    }
    if (map.getHint())
      values.push_back(valueAt(map.getHint(), at));
    return buildMap(map, values, asRead.value_or(Interval{0, q - 1}), nest);
  }

  /// Nothing unless some terms of `sum` have one factor, by which they are then multiplied
  /// together, or several are numbers.
  std::optional<Addend> factoredAt(Value sum, unsigned at) {
    Multiples multiples;
    collectMultiples(sum, false, multiples, true);
    Int number = 0;
    size_t numbers = 0;
    llvm::erase_if(multiples[1], [&](const auto &term) {
      const std::optional<Int> each = numberInEach(term.first);
      number += term.second ? -each.value_or(0) : each.value_or(0);
      numbers += each ? 1 : 0;
      return each.has_value();
    });
    multiples.remove_if([](const auto &entry) { return entry.second.empty(); });
    auto isShared = [](const auto &entry) { return entry.first > 1 && entry.second.size() > 1; };
    if (hasProductTerm(sum) || (numbers < 2 && llvm::none_of(multiples, isShared)))
      return std::nullopt;
    auto add = [&](std::optional<Addend> &to, Addend term) {
      to = to ? linear.add(*to, term) : term;
    };
    std::optional<Addend> total;
    for (const auto &[factor, terms] : multiples) {
      std::optional<Addend> group;
      for (auto [poly, isSubtracted] : terms)
        add(group, isSubtracted ? addendAt(poly, at).negated() : addendAt(poly, at));
      add(total, factor == 1 ? *group : linear.scale(*group, factor));
    }
    if (numbers != 0)
      add(total, linear.constant(residue(number, q)));
    return total;
  }

  Addend sumAt(Operation *op, unsigned at) {
    if (isa<AddOp>(op) && plan.sums && hasProductTerm(op->getResult(0)))
      return {products.sumAt(op->getResult(0), at)};
    if (const std::optional<Addend> factored = factoredAt(op->getResult(0), at))
      return *factored;
    // A product goes first: it needs the most registers, and the other side adds to its sum.
    if (op->getOperand(1).getDefiningOp<MulOp>() && !hasProductTerm(op->getOperand(0)) &&
        at % block == (plan.descending ? block - 1 : 0))
      addendAt(op->getOperand(1), at);
    const Addend lhs = addendAt(op->getOperand(0), at);
    const Addend rhs = addendAt(op->getOperand(1), at);
    return linear.add(lhs, isa<SubOp>(op) ? rhs.negated() : rhs);
  }

  Addend constantAt(ConstantOp constant, unsigned at) {
    ArrayRef<int64_t> values = constant.getValues();
    Addend found{nest.column(1, at, [&](unsigned index) { return values[index]; })};
    if (llvm::all_equal(values))
      found.range = Interval::of(values.front());
    return found;
  }

  Value productAt(MulOp product, unsigned at) {
    if (views.contains(product))
      return nest.load(views[product], at);
    return plan.sums ? products.sumAt(product, at) : products.productAt(product, at);
  }

  Addend addendAt(Value poly, unsigned at) {
    if (auto found = known.find({poly, at}); found != known.end())
      return found->second;
    Operation *op = poly.getDefiningOp();
    const Addend addend =
        leaf && isa<ReadOp, SubstituteOp>(op)
            ? leaf(poly)
            : llvm::TypeSwitch<Operation *, Addend>(op)
                  .Case<ReadOp, InvertOp>([&](auto) -> Addend {
                    return {nest.load(views[poly], at), rangeIfRead(poly)};
                  })
                  .Case([&](ConstantOp constant) { return constantAt(constant, at); })
                  .Case<AddOp, SubOp>([&](auto) { return sumAt(op, at); })
                  .Case([&](MulOp product) { return Addend{productAt(product, at)}; })
                  .Case([&](ScaleOp scale) { return scaleAt(scale, at); })
                  .Case([&](EmbedOp embed) {
                    return Addend{buildEmbed(embed, valueAt(embed.getValue(), at), nest)};
                  })
                  .Case([&](MapOp map) { return Addend{mapAt(map, at)}; });
    known[{poly, at}] = addend;
    return addend;
  }

  Addend settledAt(Value poly, unsigned at) {
    const Addend settled = linear.settle(addendAt(poly, at));
    known[{poly, at}] = settled;
    return settled;
  }

  Addend upToSignAt(Value poly, unsigned at) {
    const Addend addend = addendAt(poly, at);
    return addend.isNegated ? linear.settle(addend.negated()) : settledAt(poly, at);
  }

  Value valueAt(Value poly, unsigned at) { return settledAt(poly, at).value; }

  func::FuncOp function;
  WriteOp write;
  const Plan &plan;
  LoopNest &nest;
  RingAttr ring;
  int64_t q;
  View result;
  Linear linear;
  /// Null unless the caller loads the values.
  Leaf leaf;
  BlockProducts products;
  std::optional<Tally> tally;
  SmallVector<InvertOp> inverses;
  unsigned block;
  llvm::MapVector<Value, View> views;
  DenseMap<std::pair<Value, unsigned>, Addend> known;
};

} // namespace

Finish finishPointwise(Kernel kernel, const Plan &plan, LoopNest &nest) {
  auto lowering = std::make_shared<PointwiseLowering>(kernel, plan, nest);
  return [lowering, product = kernel.product()](Value coefficient, unsigned at) {
    lowering->finish(product, coefficient, at);
  };
}

void lowerPointwise(Kernel kernel, const Plan &plan, LoopNest &nest) {
  PointwiseLowering(kernel, plan, nest).run();
}

Value buildResult(Kernel kernel, const Plan &plan, LoopNest &nest, Leaf leaf) {
  return PointwiseLowering(kernel, plan, nest).resultOf(leaf);
}

} // namespace nttc::ntt
