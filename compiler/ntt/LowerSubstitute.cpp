// Rotations and automorphisms, and what is then done to each value. The result may be the same
// object as an operand, so a result whose place is still to be read waits until the end.
#include "compiler/math/Modular.h"
#include "compiler/ntt/Linear.h"
#include "compiler/ntt/Steps.h"
#include "compiler/ntt/Walk.h"

#include <map>

using namespace mlir;

namespace nttc::ntt {
namespace {

/// Short runs may come in dozens, and unrolling them all would take kilobytes.
constexpr unsigned kFewRuns = 8;
constexpr unsigned kLeastUnrolledTurns = 32;
/// Results of so many bytes in all wait in registers, unless the plan is the plainest.
constexpr unsigned kMostHeldBytes = 8;

std::vector<Summands> summandsOf(Operation *leaf) {
  const auto type = cast<PolyType>(leaf->getResult(0).getType());
  const RingAttr ring = type.getRing();
  auto op = dyn_cast<SubstituteOp>(leaf);
  if (!op || !type.getTransform())
    return substitution(ring.getN(), ring.getWrap(), op ? op.getPower() : 1,
                        op ? op.getShift() : 0);
  // The result at a point is the operand at that point's power.
  const Transform transform = describe(type.getTransform());
  std::map<int64_t, unsigned> places;
  for (unsigned index = 0; index < ring.getN(); ++index)
    places[transform.blockConstant(index)] = index;
  std::vector<Summands> sums(ring.getN());
  for (auto [point, index] : places)
    sums[index] = {{places.at(powMod(point, op.getPower(), ring.getQ())), false}};
  return sums;
}

ReadOp readBehind(Operation *leaf) {
  return isa<ReadOp>(leaf) ? cast<ReadOp>(leaf) : leaf->getOperand(0).getDefiningOp<ReadOp>();
}

class SubstituteLowering {
public:
  SubstituteLowering(Kernel kernel, const Plan &plan, LoopNest &nest)
      : kernel(kernel), plan(plan), nest(nest), linear(nest, kernel.ring().getQ()),
        max(kernel.write.getMax()), period(periodOf(kernel.function)),
        to(View::whole(kernel.write.getBuffer())) {
    for (Operation &op : kernel.function.front())
      if (isa<SubstituteOp>(op) ||
          (isa<ReadOp>(op) && !llvm::all_of(op.getUsers(), llvm::IsaPred<SubstituteOp>)))
        leaves.push_back(&op);
  }

  void run() {
    std::vector<Moves> moves;
    for (Operation *leaf : leaves)
      moves.push_back({summandsOf(leaf), View::of(readBehind(leaf)).type().single() == to.type()});
    nest.create<zq::SweepOp>("move", 0, to.grid.size());
    to.stage = nest.newStage();
    auto mayBeOverwritten = [&](size_t leaf) {
      return moves[leaf].mayAlias && isa<SubstituteOp>(leaves[leaf]);
    };
    if (plan.unroll >= to.grid.size() ||
        (period != 1 && llvm::any_of(llvm::seq(leaves.size()), mayBeOverwritten)))
      return runStraight(moves);
    const bool isSigned = to.type().getFormat() == zq::Format::Signed;
    const unsigned bytes = isSigned ? to.type().getSize() : std::max(1U, bytesOf(max));
    const unsigned mostHeld = plan.unroll == 1 ? 0 : kMostHeldBytes / bytes;
    const Walk walk =
        period == 1 ? cheapestWalk(moves, bytes, mostHeld) : walkInGroups(moves, period);
    if (walk.waitingCount > mostHeld)
      waiting = {nest.allocate(nest.builder.getType<zq::BufferType>(
                     walk.waitingCount, isSigned ? zq::Format::Signed : zq::Format::Words, bytes)),
                 Span{walk.waitingCount}, nest.newStage()};
    for (const Run &run : walk.runs)
      emit(run, walk.runs.size() <= kFewRuns || run.turns >= kLeastUnrolledTurns
                    ? llvm::divideCeil(plan.unroll, period)
                    : 1);

    const unsigned n = to.grid.size();
    for (auto [number, value] : held)
      nest.store(value, to, (walk.firstWaiting + number) % n, max);
    if (!waiting.buffer)
      return;
    const unsigned beforeEnd = std::min(walk.waitingCount, n - walk.firstWaiting);
    copyWaiting(0, walk.firstWaiting, beforeEnd);
    copyWaiting(beforeEnd, 0, walk.waitingCount - beforeEnd);
  }

private:
  /// Turns `first` + `copies` `index` and on. Without an index, there is no loop.
  struct Turns {
    Value index;
    int64_t copies = 1;
    int64_t first = 0;
    int64_t count = 1;

    [[nodiscard]] SmallVector<Value, 1> indices() const {
      return SmallVector<Value, 1>(index ? 1 : 0, index);
    }
    [[nodiscard]] SmallVector<int64_t, 1> stridesOf(const Access &access) const {
      return SmallVector<int64_t, 1>(index ? 1 : 0, access.stride * copies);
    }
  };

  /// Without a loop no result need wait: a value is loaded before its place is overwritten, and
  /// stays in registers. In a permutation, the one result that takes it comes next.
  void runStraight(ArrayRef<Moves> moves) {
    const unsigned n = to.grid.size();
    std::vector<Result> results(n);
    // For each place, the other results that may read it, with the leaf through which they do.
    std::vector<SmallVector<std::pair<unsigned, unsigned>, 1>> takers(n);
    for (auto [leaf, each] : llvm::enumerate(moves)) {
      for (unsigned result = 0; result < n; ++result) {
        for (auto [index, isSubtracted] : each.sums[result]) {
          results[result].loads.push_back({index, 0, static_cast<unsigned>(leaf), isSubtracted});
          if (each.mayAlias && index != result)
            takers[index].emplace_back(result, leaf);
        }
      }
    }
    const bool permutes =
        period == 1 && llvm::all_of(takers, [](const auto &each) { return each.size() <= 1; });
    std::vector<bool> isDone(n);
    for (unsigned first = 0; first < n; ++first) {
      for (unsigned place = first; !isDone[place];) {
        Value value = compute(results[place], {}, 0, /*isKept=*/false);
        for (auto [taker, leaf] : takers[place])
          if (!isDone[taker])
            load({place, 0, leaf}, {}, 0);
        nest.store(value, to, place, max);
        isDone[place] = true;
        if (permutes && !takers[place].empty())
          place = takers[place].front().first;
      }
    }
  }

  void copyWaiting(unsigned first, unsigned place, unsigned count) {
    nest.forEachRun(count, plan.unroll == 1 ? 1 : std::max(plan.unroll, kRow),
                    [&](unsigned length) {
                      for (unsigned at = 0; at < length; ++at)
                        nest.store(nest.load(waiting, at, first), to, at, max, place);
                    });
  }

  void emit(const Run &run, int64_t copies) {
    const bool holds = !waiting.buffer && llvm::any_of(run.results, std::mem_fn(&Result::waits));
    const int64_t looped = holds ? 0 : run.turns / copies;
    nest.repeat(looped, [&](Value index) { emit(run, {index, copies, 0, copies}); });
    emit(run, {{}, copies, looped * copies, run.turns - looped * copies});
  }

  /// Where a turn has two results, neighbours go together, which spares moves of the pointers.
  void emit(const Run &run, const Turns &turns) {
    const bool pairs = run.results.size() > 1 && period == 1;
    const int64_t batch = pairs ? std::max<int64_t>(1, turns.copies / 2) : 1;
    loads.clear();
    for (int64_t first = turns.first; first < turns.first + turns.count; first += batch) {
      const auto numbers = llvm::seq(first, std::min(first + batch, turns.first + turns.count));
      SmallVector<std::tuple<Value, const Result *, int64_t>> computed;
      for (const Result &result : run.results) {
        for (const int64_t turn : numbers)
          computed.emplace_back(compute(result, turns, turn, pairs), &result, turn);
        if (!pairs || &result == &run.results.back())
          for (auto [value, each, turn] : std::exchange(computed, {}))
            store(value, *each, turns, turn);
      }
      // A value stays in registers only from one turn to the next.
      for (auto entry = loads.begin(); entry != loads.end(); ++entry)
        if (entry->second.lastTurn < first || period != 1 || plan.unroll == 1)
          loads.erase(entry);
    }
  }

  void store(Value value, const Result &result, const Turns &turns, int64_t turn) {
    const int64_t index = result.store.at(turn);
    const View &view = result.waits ? waiting : to;
    if (!view.buffer)
      held[index] = value;
    else
      nest.create<zq::StoreOp>(value, view.buffer, turns.indices(),
                               ArrayRef(turns.stridesOf(result.store)), index, view.stage, max);
  }

  Addend load(const Access &access, const Turns &turns, int64_t turn) {
    const View from = View::of(readBehind(leaves[access.leaf]));
    const int64_t index = from.start + access.at(turn);
    auto &[value, lastTurn] = loads[{from.buffer, index, access.stride}];
    if (!value)
      value = nest.create<zq::LoadOp>(from.buffer, turns.indices(),
                                      ArrayRef(turns.stridesOf(access)), index, from.stage);
    lastTurn = turn;
    return {value, argumentRange(kernel.function, from.stage), access.isSubtracted};
  }

  Value compute(const Result &result, const Turns &turns, int64_t turn, bool isKept) {
    Value value = buildResult(kernel, plan, nest, [&](Value poly) {
      std::optional<Addend> sum;
      for (const Access &access : result.loads) {
        if (leaves[access.leaf] != poly.getDefiningOp())
          continue;
        const Addend term = load(access, turns, turn);
        sum = sum ? linear.add(*sum, term) : term;
      }
      return sum ? *sum : linear.constant(0);
    });
    // What is not stored at once takes the fewest registers once it is reduced.
    if ((isKept || result.waits) && to.type().getFormat() != zq::Format::Signed &&
        std::cmp_greater_equal(max, kernel.ring().getQ() - 1))
      value = nest.create<zq::ReduceOp>(value, max, zq::RangeAttr());
    return value;
  }

  Kernel kernel;
  const Plan &plan;
  LoopNest &nest;
  Linear linear;
  uint64_t max;
  /// Above 1 if it reads or writes a string of bits.
  unsigned period;
  /// The substitutions, and the reads that something else takes.
  SmallVector<Operation *> leaves;
  View to;
  /// The results that wait: on the stack, or else in registers.
  View waiting;
  std::map<unsigned, Value> held;
  struct Loaded {
    Value value;
    int64_t lastTurn = 0;
  };
  /// By their buffer, index and stride.
  DenseMap<std::tuple<Value, int64_t, int64_t>, Loaded> loads;
};

} // namespace

void lowerSubstitute(Kernel kernel, const Plan &plan, LoopNest &nest) {
  SubstituteLowering(kernel, plan, nest).run();
}

} // namespace nttc::ntt
