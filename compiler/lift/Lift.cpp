#include "compiler/lift/Lift.h"

#include "compiler/lift/Bounds.h"
#include "compiler/lift/DirectCosts.h"
#include "compiler/lift/Factors.h"
#include "compiler/lift/Rewrite.h"
#include "compiler/ntt/DirectProducts.h"
#include "compiler/ntt/Import.h"
#include "compiler/ntt/Plan.h"
#include "compiler/ntt/ProductKernels.h"
#include "dialects/Attributes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/CSE.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <list>
#include <numeric>

using namespace mlir;

namespace nttc::lift {
namespace {

/// A ring's own transform is kept unless another saves this many percent, since it is shared.
constexpr int64_t kLeastSaving = 15;
/// The percent that transforms of prepared factors must save beside a product without any.
constexpr int64_t kLeastPreparedSaving = 5;
/// Estimates that differ by so many percent are a tie.
constexpr int64_t kTie = 3;
constexpr int64_t kNever = std::numeric_limits<int64_t>::max() / 128;

/// The transforms of two factors, and the residues for all primes but the last, in words.
int64_t leastStack(ntt::RingAttr ring, const Demand &demand) {
  int64_t n = ring.getN();
  int64_t length = blockSizesOf({ring.getN(), ring.getWrap()}).empty() ? 2 * n : n;
  int64_t residues = (bitsOf(std::ranges::min(demand.span)) - 1) / 16;
  return 2 * (length * std::min(2U, demand.forwards) + n * residues);
}

/// A sum with its bounds, as its factors are and centred.
struct BoundedSum {
  Sum sum;
  std::array<Interval, 2> ranges;
  std::array<DenseMap<Value, int64_t>, 2> lows{DenseMap<Value, int64_t>(),
                                               DenseMap<Value, int64_t>()};
};

/// What must have one basis: a sum, or prepared factors with all the sums that take them.
struct Group {
  ntt::RingAttr ring;
  Location location;
  Demand demand;
  std::vector<BoundedSum> sums;
  SmallVector<StringAttr> makers;
  std::optional<Basis> basis;
  /// Whether its products are Toeplitz or schoolbook products, and its factors stay coefficients.
  bool isDirect = false;
  /// The forward transforms that preparing spares it. In hundredths, those that it would share
  /// with other products in the ring's own transform.
  int64_t preparedFactors = 0;
  int64_t sharedHundredths = 0;
};

/// Portable C makes no address of a secret position, and moves the other factor under a mask for
/// each bit of it. Beside a dense product, each such move takes as long as this many terms.
constexpr int64_t kPassesPerBit = 5;

struct Maker {
  /// One for each factor, with the low end of its window.
  SmallVector<std::pair<ntt::WriteOp, int64_t>> writes;
  /// What holds for all of them.
  Representatives value;
  /// Its integers, if it stays coefficients.
  Interval plain;
  /// Whether it stays coefficients, which each product treats as it would any argument.
  bool isPlain = false;
  /// The ring's own transform, if it has one, and the products that must go through that.
  ntt::TransformAttr own;
  size_t blockProducts = 0;
};

class Lifter {
public:
  Lifter(ModuleOp module, Part part, bool keepsTransforms)
      : module(module), part(part), keepsTransforms(keepsTransforms),
        listed(module->getAttrOfType<DenseI64ArrayAttr>(ntt::kLiftAttr)),
        search(module, listed ? listed.asArrayRef() : ArrayRef<int64_t>()) {}

  LogicalResult run() {
    auto functions =
        llvm::filter_to_vector(module.getOps<func::FuncOp>(), [](func::FuncOp function) {
          return ntt::isExpression(function) && !function->hasAttr(ntt::kPlanAttr) &&
                 llvm::none_of(function.getOps(), llvm::IsaPred<ntt::EmbedOp, ntt::ResizeOp>);
        });
    // What a factor holds is known before the products that take it.
    std::ranges::stable_partition(
        functions, [](func::FuncOp function) { return madeBy(function) != nullptr; });
    for (func::FuncOp function : functions) {
      ntt::TransformAttr own =
          madeBy(function) && !listed ? unfoldFactors(rowsOf(module, madeBy(function))) : nullptr;
      if (failed(ntt::isolateSparseProducts(
              function, [&](unsigned terms, Value other) { return staysSparse(terms, other); })))
        return failure();
      IRRewriter rewriter(module.getContext());
      DominanceInfo dominance(function);
      eliminateCommonSubExpressions(rewriter, dominance, function);
      if (madeBy(function) && (listed || own))
        addMaker(function, own);
    }
    for (func::FuncOp function : functions)
      if (failed(addSparse(function)))
        return failure();
    std::ranges::stable_sort(functions,
                             [](func::FuncOp a, func::FuncOp b) { return a->isBeforeInBlock(b); });
    if (failed(formGroups(functions)) || (dissolveGroups() && failed(formGroups(functions))))
      return failure();
    // The widest go first, so that the others can share their transforms. Then each chooses again,
    // knowing what all others have.
    groups.sort([](const Group &a, const Group &b) { return a.demand.span > b.demand.span; });
    if (failed(chooseAll()))
      return failure();
    for (bool again = groups.size() > 1; again; again = search.economise())
      if (failed(chooseAll()))
        return failure();
    for (func::FuncOp function : functions)
      rewrite(function);
    for (const Group &group : groups)
      for (const StringAttr name : group.makers)
        if (group.isDirect)
          narrow(name);
        else if (!group.basis)
          foldFactors(rowsOf(module, name), makers.find(name)->second.own);
    // Only now, since the groups point to the ops that were replaced.
    for (func::FuncOp function : functions)
      for (Operation &op : llvm::make_early_inc_range(llvm::reverse(function.front())))
        if (isOpTriviallyDead(&op))
          op.erase();
    return success();
  }

  SmallVector<StringRef> denseMakers() {
    llvm::MapVector<StringRef, bool> keepsTerms;
    module.walk([&](Operation *product) {
      for (unsigned side = 0; isa<ntt::MulOp, ntt::ConvolveOp>(product) && side < 2; ++side) {
        Value factor = ntt::coefficientsOf(product->getOperand(side));
        Value other = ntt::coefficientsOf(product->getOperand(1 - side));
        auto read = factor && other ? factor.getDefiningOp<ntt::ReadOp>() : nullptr;
        if (!read)
          continue;
        auto maker = read->getParentOfType<func::FuncOp>().getArgAttrOfType<StringAttr>(
            cast<BlockArgument>(read.getBuffer()).getArgNumber(), ntt::kTermsOfAttr);
        if (!maker)
          continue;
        const int64_t cycles = sparseProductCycles(other, rangeOf(other), ntt::termsOf(factor));
        keepsTerms[maker] |= ntt::termsOf(other) != 0 ||
                             isFasterThanDense(other, /*forwards=*/1,
                                               cycles * (100 - kLeastSaving) / 100, part.ramBytes);
      }
    });
    keepsTerms.remove_if([](const auto &entry) { return entry.second; });
    return llvm::to_vector(llvm::make_first_range(keepsTerms));
  }

private:
  /// Its own name, if it prepares factors.
  static StringAttr madeBy(func::FuncOp function) {
    return function.getArgAttrOfType<StringAttr>(0, ntt::kPreparedAttr);
  }

  void addMaker(func::FuncOp function, ntt::TransformAttr own) {
    Maker &maker = makers[madeBy(function)];
    maker.own = own;
    for (ntt::WriteOp each : function.getOps<ntt::WriteOp>()) {
      const Representatives value = representativesOf(each.getValue(), true);
      maker.value = maker.writes.empty() ? value : join(maker.value, value);
      maker.plain =
          plainRangeOf(each).join(maker.writes.empty() ? plainRangeOf(each) : maker.plain);
      maker.writes.emplace_back(each, value.low);
    }
    if (const Int most = std::max(-maker.plain.lo, maker.plain.hi); maker.plain.lo < 0)
      maker.plain = {-most, most};
    // Together the factors of a row may span more than q integers.
    if (const int64_t q = ringOf(maker).getQ(); maker.plain.hi - maker.plain.lo >= q - 1)
      maker.plain = {0, q - 1};
  }

  static ntt::RingAttr ringOf(const Maker &maker) {
    return ntt::WriteOp(maker.writes.front().first).getValue().getType().getRing();
  }

  /// Null unless the factor is prepared, in a form that its group chooses.
  Maker *makerFor(Value factor) {
    auto *found = makers.find(makerOf(factor));
    return found == makers.end() || found->second.isPlain ? nullptr : &found->second;
  }

  Interval rangeOf(Value factor) {
    const Maker *maker = makerFor(factor);
    return maker ? maker->plain : ntt::Factor::of(factor).range();
  }

  Representatives representativesFor(Value factor, bool centred) {
    const Maker *maker = makerFor(factor);
    return maker ? maker->value : representativesOf(factor, centred);
  }

  void narrow(StringAttr name) {
    const Maker &maker = makers.find(name)->second;
    if (maker.plain != Interval{0, ringOf(maker).getQ() - 1})
      for (const BlockArgument row : rowsOf(module, name))
        narrowPrepared(row, maker.plain, maker.value.weight);
  }

  void makePlain(StringAttr name) {
    if (!std::exchange(makers.find(name)->second.isPlain, true))
      narrow(name);
  }

  /// Otherwise the terms are written out as coefficients, for a dense product.
  bool staysSparse(unsigned terms, Value other) {
    const ntt::RingAttr ring = cast<ntt::PolyType>(other.getType()).getRing();
    const Interval range = rangeOf(other);
    // With the ring's own transform, that takes less stack too.
    if (keepsTransforms && !listed)
      return bytesOf(range.hi - range.lo) == 1;
    const bool isPortable = module->hasAttr(lowering::kPortableAttr);
    const int64_t ram = isPortable ? part.mostRamBytes : part.ramBytes;
    const int64_t passes = isPortable ? kPassesPerBit * std::bit_width(ring.getN()) : 1;
    // Writing them out takes a store, a load and a store for each coefficient.
    const int64_t saved =
        std::max<int64_t>(0, passes * terms * sparseTermCycles(other, range, terms) -
                                 3 * sparseTermCycles(other, {-1, 1}, 1));
    return isFasterThanDense(other, /*forwards=*/2, saved, ram);
  }

  /// Whether no dense product with `other` that fits the RAM takes fewer `cycles`, if it needs so
  /// many forward transforms.
  bool isFasterThanDense(Value other, unsigned forwards, int64_t cycles, int64_t ram) {
    if (listed && !listed.empty())
      return true;
    const ntt::RingAttr ring = cast<ntt::PolyType>(other.getType()).getRing();
    const Interval range = rangeOf(other);
    const Int span = Int{ring.getN()} * ring.getQ() * (range.hi - range.lo);
    const Demand demand{{4 * span, span}, forwards, 1, 1, 1};
    const DirectCost direct =
        directCostOf({other, {{false, other, other}}}, [&](Value) { return range; });
    if (direct.cycles < cycles && 2 * direct.stack <= ram)
      return false;
    return 2 * leastStack(ring, demand) > ram || search.estimate(ring, demand, cycles) >= cycles;
  }

  /// Of its transform in the ring's own basis, the hundredths that other users would pay for.
  static int64_t sharedHundredths(Value factor, const Sum &sum) {
    auto forward = llvm::find_if(factor.getUsers(), llvm::IsaPred<ntt::ForwardOp>);
    if (!sum.transform || forward == factor.user_end())
      return 0;
    if (!llvm::all_of(forward->getUsers(), llvm::IsaPred<ntt::MulOp>))
      return 100;
    int64_t uses = 0;
    for (const Term &term : sum.products)
      uses += llvm::count(std::array{term.lhs, term.rhs}, factor);
    return 100 - 100 * uses / std::max<int64_t>(uses, llvm::range_size(forward->getUses()));
  }

  Group groupOf(const Sum &sum) {
    BoundedSum bounded{sum};
    Demand demand{.products = static_cast<unsigned>(sum.products.size()), .inverses = 1};
    for (bool centred : {false, true}) {
      Interval &range = bounded.ranges.at(centred);
      for (const Term &term : sum.products) {
        Interval product = productRange(sum.ring(), representativesFor(term.lhs, centred),
                                        representativesFor(term.rhs, centred));
        range =
            term.isSubtracted == sum.products[0].isSubtracted ? range + product : range - product;
      }
      demand.span.at(centred) = range.hi - range.lo + 1;
      for (Value factor : sum.factors())
        if (!makerFor(factor))
          bounded.lows.at(centred)[factor] = representativesFor(factor, centred).low;
    }
    Group group{sum.ring(), sum.root.getLoc(), demand, {bounded}};
    for (Value factor : sum.factors()) {
      group.preparedFactors += makerFor(factor) ? 1 : 0;
      if (makerFor(factor) || factor.getDefiningOp<ntt::ConstantOp>())
        continue;
      ++group.demand.forwards;
      group.demand.wideFactors += bounded.lows[0].at(factor) != bounded.lows[1].at(factor) ? 1 : 0;
      group.sharedHundredths += sharedHundredths(factor, sum);
    }
    return group;
  }

  LogicalResult addSparse(func::FuncOp function) {
    for (auto product : function.getOps<ntt::ConvolveOp>()) {
      if (!product.isSparse())
        continue;
      if (makerFor(product.getRhs()))
        makePlain(makerOf(product.getRhs()));
      if (const int64_t bytes = ntt::sparseShape(product).stackBytes; bytes > part.mostRamBytes)
        return refuseStack(product.getLoc(), bytes, "the other factor");
    }
    return success();
  }

  LogicalResult addSums(func::FuncOp function) {
    for (const Sum &sum : findSums(function)) {
      SmallVector<StringAttr> taken;
      for (Value factor : sum.factors()) {
        if (makerOf(factor) && !makers.contains(makerOf(factor)))
          return emitError(sum.root.getLoc(), "no function prepares a factor of this product");
        if (makerFor(factor))
          taken.push_back(makerOf(factor));
      }
      for (const Term &term : sum.products)
        for (Value factor : {term.lhs, term.rhs})
          if (Maker *maker = makerFor(factor); maker && maker->own)
            --maker->blockProducts;
      Group group = groupOf(sum);
      groups.remove_if([&](const Group &other) {
        if (llvm::none_of(taken, [&](auto name) { return llvm::is_contained(other.makers, name); }))
          return false;
        if (other.demand.span > group.demand.span)
          group.location = other.location;
        group.demand.merge(other.demand);
        group.preparedFactors += other.preparedFactors;
        group.sharedHundredths += other.sharedHundredths;
        llvm::append_range(group.sums, other.sums);
        llvm::append_range(group.makers, other.makers);
        return true;
      });
      groups.push_back(std::move(group));
    }
    return success();
  }

  LogicalResult formGroups(ArrayRef<func::FuncOp> functions) {
    groups.clear();
    for (auto &[name, maker] : makers) {
      maker.blockProducts = countBlockProducts(rowsOf(module, name));
      if (!maker.isPlain)
        groups.push_back({ringOf(maker), maker.writes.front().first.getLoc(), {}, {}, {name}});
    }
    return success(
        llvm::all_of(functions, [&](func::FuncOp each) { return succeeded(addSums(each)); }));
  }

  /// Whether a product of transforms takes one of its prepared factors.
  bool needsOwn(const Group &group) {
    return llvm::any_of(group.makers, [&](StringAttr name) {
      return makers.find(name)->second.blockProducts != 0;
    });
  }

  /// Whether a form that serves all its sums leaves each as fast as it would be unprepared.
  bool servesAll(const Group &group) {
    const bool isOwn = needsOwn(group);
    if (group.sums.size() <= (isOwn ? 0 : 1))
      return true;
    const bool isDirect = !isOwn && directCycles(group).value_or(kNever) <
                                        search.estimate(group.ring, group.demand, kNever);
    return llvm::all_of(group.sums, [&](const BoundedSum &bounded) {
      const Group alone = groupOf(bounded.sum);
      const int64_t direct = directCycles(alone).value_or(kNever);
      Demand shared = alone.demand;
      Demand unprepared = alone.demand;
      shared.span = group.demand.span;
      unprepared.forwards += alone.preparedFactors;
      const int64_t cycles = isOwn      ? search.cyclesThrough(bounded.sum.transform, shared, false)
                             : isDirect ? direct
                                        : search.estimate(group.ring, shared, kNever);
      return cycles == kNever ||
             100 * cycles <= (100 + kTie) * search.estimate(group.ring, unprepared, direct);
    });
  }

  /// Where no form serves all, the factors stay coefficients. False if that is nowhere so.
  bool dissolveGroups() {
    SmallVector<StringAttr> plain;
    for (const Group &group : groups)
      if (!group.makers.empty() && !keepsTransforms && !isForSize() && !servesAll(group))
        llvm::append_range(plain, group.makers);
    llvm::for_each(plain, [&](StringAttr name) { makePlain(name); });
    return !plain.empty();
  }

  [[nodiscard]] bool isForSize() const {
    auto goal = module->getAttrOfType<ntt::GoalAttr>(ntt::kGoalAttr);
    return goal && goal.getSize();
  }

  /// Nothing where its products must go through transforms.
  std::optional<int64_t> directCycles(const Group &group) {
    if (group.sums.empty() || (listed && !listed.empty()))
      return std::nullopt;
    int64_t cycles = 0;
    for (const BoundedSum &bounded : group.sums) {
      const DirectCost cost =
          directCostOf(bounded.sum, [&](Value factor) { return rangeOf(factor); });
      if (cost.stack > part.mostRamBytes)
        return std::nullopt;
      cycles += cost.cycles;
    }
    return cycles;
  }

  /// In a ring that has a transform of its own.
  void chooseBeside(Group &group, ntt::TransformAttr own) {
    if (keepsTransforms || needsOwn(group))
      return;
    const std::optional<int64_t> direct = directCycles(group);
    // What would be chosen without prepared or shared factors is kept unless those make up for it.
    auto limit = [&](bool counts) {
      const int64_t cycles = search.cyclesThrough(own, group.demand, counts);
      Demand more = group.demand;
      ++more.forwards;
      const int64_t forward = group.preparedFactors + group.sharedHundredths == 0
                                  ? 0
                                  : search.cyclesThrough(own, more, counts) - cycles;
      const int64_t calls = lowering::targetOf(module).estimates().callCycles *
                            (group.demand.forwards + group.demand.inverses);
      return calls +
             std::min((cycles + group.preparedFactors * forward) * (100 - kLeastSaving) / 100,
                      cycles - group.sharedHundredths * forward / 100);
    };
    group.isDirect = direct && *direct < limit(false) && *direct < limit(true);
    if (search.estimate(group.ring, group.demand, limit(false)) >= limit(false))
      return;
    group.basis = search.choose(group.ring, group.demand, group.isDirect ? *direct : limit(true));
    group.isDirect &= !group.basis;
  }

  LogicalResult choose(Group &group) {
    if (group.basis)
      search.release(*std::exchange(group.basis, std::nullopt));
    group.isDirect = false;
    if (group.sums.empty() && !listed)
      return success();
    if (group.sums.empty()) {
      // Nothing takes this prepared factor, so it is made fit for a product with any polynomial.
      Interval range = productRange(group.ring, makers.find(group.makers.front())->second.value,
                                    anyRepresentatives(group.ring, true));
      group.demand = {{range.hi - range.lo + 1, range.hi - range.lo + 1}, 1, 0, 1, 1};
    } else if (ntt::TransformAttr own = group.sums.front().sum.transform) {
      chooseBeside(group, own);
      return success();
    }
    // A function that only its own part cannot hold gets a warning.
    const int64_t bytes = leastStack(group.ring, group.demand);
    const bool canTransform = bytes <= part.mostRamBytes;
    const std::optional<int64_t> direct =
        keepsTransforms && canTransform ? std::nullopt : directCycles(group);
    if (!canTransform && !direct)
      return refuseStack(group.location, bytes, "its transforms");
    // Estimates err, and preparing must not take a product from a method that may be faster.
    const int64_t share = group.preparedFactors == 0 ? 100 : 100 - kLeastPreparedSaving;
    // Without transforms the code is smaller, whatever its speed.
    if (!direct || (canTransform && !isForSize()))
      group.basis =
          search.choose(group.ring, group.demand,
                        direct ? *direct * share / 100 : std::numeric_limits<int64_t>::max());
    group.isDirect = direct && !group.basis;
    return group.basis || group.isDirect ? success() : refusePrimes(group);
  }

  LogicalResult chooseAll() {
    return success(llvm::all_of(groups, [&](Group &group) { return succeeded(choose(group)); }));
  }

  InFlightDiagnostic refuse(Location location, StringRef remedy) {
    module->setAttr(kRemedyAttr, StringAttr::get(module.getContext(), remedy));
    return emitError(location);
  }

  LogicalResult refuseStack(Location location, int64_t bytes, StringRef what) {

    return refuse(location, "no part has that much: choose a smaller n, or declare smaller bounds")
           << "this product needs about " << bytes << " bytes of RAM for " << what << ", and "
           << part.name << " has " << part.ramBytes;
  }

  LogicalResult refusePrimes(const Group &group) {
    Int needed = std::min(group.demand.span[0], group.demand.span[1]);
    Int capacity = search.capacity(group.ring);
    bool areAllUsable =
        capacity == std::accumulate(listed.asArrayRef().begin(), listed.asArrayRef().end(), Int{1},
                                    std::multiplies());
    Int hundredths = ceilDiv(100 * needed, capacity);
    return refuse(group.location,
                  "list more or larger primes, declare smaller bounds or weights, or write "
                  "lift = \"auto\"")
           << llvm::formatv("the primes of lift are too small by a factor of {0}.{1:d2}: a "
                            "coefficient of this product may be any of {2} integers, and {3} "
                            "multiply to {4}",
                            toString(hundredths / 100), static_cast<int>(hundredths % 100),
                            toString(needed),
                            areAllUsable ? "they" : "those with transforms of one length",
                            toString(capacity));
  }

  static void describe(func::FuncOp function, const Basis &basis) {
    Builder builder(function);
    auto known = function->getAttrOfType<DenseI64ArrayAttr>(kPrimesAttr);
    std::set<int64_t> primes;
    if (known)
      primes.insert(known.asArrayRef().begin(), known.asArrayRef().end());
    for (ntt::TransformAttr transform : basis.transforms)
      primes.insert(transform.getRing().getQ());
    function->setAttr(kPrimesAttr, builder.getDenseI64ArrayAttr(llvm::to_vector(primes)));
  }

  /// Later sums go first, since replacing a root would leave those that take it with a stale value.
  void rewrite(func::FuncOp function) {
    DenseMap<Operation *, std::pair<const BoundedSum *, const Basis *>> sums;
    DenseMap<Operation *, const Sum *> direct;
    for (const Group &group : groups) {
      for (const BoundedSum &bounded : group.sums)
        if (group.isDirect && bounded.sum.transform)
          direct[bounded.sum.root.getDefiningOp()] = &bounded.sum;
      if (!group.basis)
        continue;
      for (BlockArgument argument : function.getArguments()) {
        auto name =
            function.getArgAttrOfType<StringAttr>(argument.getArgNumber(), ntt::kPreparedAttr);
        if (!llvm::is_contained(group.makers, name))
          continue;
        retypePrepared(argument, *group.basis);
        describe(function, *group.basis);
        if (argument.getArgNumber() == 0)
          for (auto [write, low] : makers.find(name)->second.writes)
            rewriteMaker(write, *group.basis, low);
      }
      for (const BoundedSum &bounded : group.sums)
        sums[bounded.sum.root.getDefiningOp()] = {&bounded, &*group.basis};
    }
    for (Operation *op :
         llvm::to_vector(llvm::make_pointer_range(llvm::reverse(function.front())))) {
      if (const Sum *sum = direct.lookup(op)) {
        rewriteDirectly(*sum);
      } else if (auto [bounded, basis] = sums.lookup(op); bounded) {
        rewriteSum(bounded->sum, *basis, bounded->ranges.at(basis->centres),
                   bounded->lows.at(basis->centres));
        describe(function, *basis);
      }
    }
  }

  ModuleOp module;
  Part part;
  bool keepsTransforms;
  DenseI64ArrayAttr listed;
  BasisSearch search;
  llvm::MapVector<StringAttr, Maker> makers;
  std::list<Group> groups;
};

} // namespace

LogicalResult liftProducts(ModuleOp module, bool keepsTransforms) {
  std::optional<Part> part = lowering::targetOf(module).partOf(module);
  if (!part)
    return module.emitError("no such part");
  return Lifter(module, *part, keepsTransforms).run();
}

SmallVector<StringRef> denseMakers(ModuleOp module) {
  std::optional<Part> part = lowering::targetOf(module).partOf(module);
  return part ? Lifter(module, *part, false).denseMakers() : SmallVector<StringRef>();
}

} // namespace nttc::lift
