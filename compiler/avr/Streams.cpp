#include "compiler/avr/Streams.h"

using namespace mlir;

namespace nttc::avr {
namespace {

constexpr std::array kPointers{Pointer::X, Pointer::Y, Pointer::Z};
constexpr int kForbidden = 1 << 24;

bool isAccess(const Stop &stop) { return stop.kind != Stop::Kind::Loop; }

/// How often the block goes from one list of sites to the other.
int alternations(const Stream &a, const Stream &b) {
  int count = 0;
  size_t i = 0;
  size_t j = 0;
  std::optional<bool> lastWasA;
  while (i < a.sites.size() || j < b.sites.size()) {
    const bool isA =
        j == b.sites.size() || (i < a.sites.size() && a.sites[i].second < b.sites[j].second);
    ++(isA ? i : j);
    count += lastWasA == !isA ? 1 : 0;
    lastWasA = isA;
  }
  return count + (count % 2);
}

/// Picks a pointer for each stream of one block. Streams that share one pay two `movw` each time
/// that they take turns.
class PointerChoice {
public:
  using Prices = std::array<int, kPointers.size()>;

  void add(const Stream &stream, const Prices &own) {
    auto &row = sharing.emplace_back();
    for (const Stream *other : streams)
      row.push_back(2 * kCyclePrice * alternations(stream, *other));
    streams.push_back(&stream);
    prices.push_back(own);
  }

  SmallVector<unsigned> solve() {
    search(0);
    return best;
  }

private:
  void search(int price) {
    if (price >= bestPrice || (!best.empty() && ++visited > kMaxVisits))
      return;
    const size_t next = current.size();
    if (next == streams.size()) {
      best = current;
      bestPrice = price;
      return;
    }
    std::array<std::pair<int, unsigned>, kPointers.size()> options;
    const int cheapest = *llvm::min_element(prices[next]);
    for (unsigned pointer = 0; pointer < kPointers.size(); ++pointer) {
      options[pointer] = {prices[next][pointer] - cheapest, pointer};
      for (size_t other = 0; other < next; ++other)
        options[pointer].first += current[other] == pointer ? sharing[next][other] : 0;
    }
    llvm::sort(options);
    for (auto [extra, pointer] : options) {
      current.push_back(pointer);
      search(price + extra);
      current.pop_back();
    }
  }

  static constexpr unsigned kMaxVisits = 4000;

  SmallVector<const Stream *> streams;
  SmallVector<Prices> prices;
  SmallVector<SmallVector<int>> sharing;
  SmallVector<unsigned> current;
  SmallVector<unsigned> best;
  int bestPrice = kForbidden;
  unsigned visited = 0;
};

class Planner {
public:
  Planner(func::FuncOp function, const Target &target) : target(target) {
    bool readsFlash = false;
    function.walk([&](Operation *op) { readsFlash |= isa<ReadFlashOp, LookupOp>(op); });
    // On an XMEGA, RAMPZ extends data addresses in Z too.
    zIsFlashOnly = readsFlash && target.far && target.device->family == CoreFamily::AVRxm;
    sparesY = !readsFlash && isLight(function);
  }

  BlockPlan plan(Block &block) {
    BlockPlan result;
    Stream lookups;
    Stream windows;
    unsigned place = 0;
    for (Operation &op : block) {
      ++place;
      if (windowOf(&op))
        windows.sites.emplace_back(&op, place);
      else if (auto access = dyn_cast<Access>(op))
        addAccess(result, access, place);
      else if (isa<LookupOp>(op))
        lookups.sites.emplace_back(&op, place);
      else if (auto loop = dyn_cast<LoopOp>(op))
        addLoop(result, loop, loop.getCount(), place);
      // After each layer the cursor is back where it began.
      else if (isa<LayersOp>(op))
        addLoop(result, &op, 0, place);
    }
    if (isa<LoopOp>(block.getParentOp()) && result.loops.empty() && windows.sites.empty() &&
        result.streams.size() + (lookups.sites.empty() ? 0 : 1) < kPointers.size())
      addSecondCursor(result, block);
    choosePointers(result, lookups, windows);
    return result;
  }

private:
  static unsigned streamFor(BlockPlan &plan, const Origin &origin) {
    for (auto [index, stream] : llvm::enumerate(plan.streams))
      if (stream.origin == origin)
        return index;
    plan.streams.push_back({.origin = origin});
    return plan.streams.size() - 1;
  }

  void addAccess(BlockPlan &plan, Access access, unsigned place) {
    Operation *op = access;
    Origin origin{.strides = SmallVector<int64_t, 6>(loops.size() + 1)};
    if (auto flash = dyn_cast<ReadFlashOp>(op))
      origin.table = flash.getTableAttr();
    else
      origin.buffer = op->getOperand(isa<WriteOp>(op) ? 1 : 0);
    for (auto [index, stride] : llvm::zip(access.getIndices(), access.getStrides())) {
      auto *loop = llvm::find(loops, index.getParentBlock()->getParentOp());
      origin.strides[loop == loops.end() ? 0 : loop - loops.begin() + 1] += stride;
    }
    if (auto layers = dyn_cast<LayersOp>(op->getParentOp())) {
      origin.isHigh = access.getIndices()[0] == layers.getIndex(LayerWalk::High);
      origin.strides.back() *= origin.table && layers.getWalk().rowsFall() ? -1 : 1;
    }
    const unsigned index = plan.streamOf[op] = streamFor(plan, origin);
    if (isa<OffsetOp, WindowOp>(op))
      return;
    Stream &stream = plan.streams[index];
    stream.stops.push_back(
        {isa<WriteOp>(op) ? Stop::Kind::Store : Stop::Kind::Load, access.getOffset()});
    stream.sites.emplace_back(op, place);
  }

  void addLoop(BlockPlan &outer, Operation *loop, int64_t count, unsigned place) {
    loops.push_back(loop);
    auto inner = std::make_unique<BlockPlan>(plan(loop->getRegion(0).front()));
    loops.pop_back();
    for (Stream &child : inner->streams) {
      if (child.origin.isFixedInFlash() ||
          (isa<LayersOp>(loop) && (child.origin.table || child.origin.isHigh)))
        continue;
      Origin origin = child.origin;
      const int64_t travel = origin.strides.pop_back_val() * count;
      child.parent = streamFor(outer, origin);
      Stream &parent = outer.streams[child.parent];
      child.inherits = parent.sites.empty() || parent.sites.back().first != loop;
      if (!child.inherits)
        continue;
      parent.stops.push_back({Stop::Kind::Loop, child.path.start, child.path.start + travel});
      parent.sites.emplace_back(loop, place);
      if (child.pointer)
        parent.pointer = child.pointer;
    }
    outer.loops[loop] = std::move(inner);
  }

  [[nodiscard]] Path pathOf(const Stream &stream, Addressing addressing) const {
    PathProblem problem{.stops = stream.stops, .addressing = addressing};
    if (!loops.empty() && !stream.origin.isFixedInFlash())
      problem.advance = stream.origin.strides.back();
    else if (isa_and_present<BlockArgument>(stream.origin.buffer))
      problem.start = 0;
    // The two cursors of a pair stand in for each other between blocks.
    if (!loops.empty() && isa<LayersOp>(loops.back()))
      problem.start = 0;
    return cheapestPath(problem, target);
  }

  /// Divides a stream in two where the gaps between its offsets, taken modulo `period`, are wide.
  static std::vector<std::array<Stream, 2>> divisions(const Stream &stream, int64_t period) {
    constexpr int64_t kNarrowGap = 8;
    constexpr size_t kMaxDivisions = 3;
    const int64_t lowest = llvm::min_element(stream.stops, [](const Stop &a, const Stop &b) {
                             return a.offset < b.offset;
                           })->offset;
    const auto keyOf = [&](const Stop &stop) { return (stop.offset - lowest) % period; };
    SmallVector<int64_t> keys = llvm::map_to_vector(stream.stops, keyOf);
    llvm::sort(keys);
    SmallVector<int64_t> cuts;
    for (size_t i = 1; i < keys.size(); ++i)
      if (keys[i] - keys[i - 1] > kNarrowGap)
        cuts.push_back(keys[i]);
    if (cuts.size() > kMaxDivisions)
      cuts = {cuts[cuts.size() / 2]};
    std::vector<std::array<Stream, 2>> result;
    for (const int64_t cut : cuts) {
      auto &halves = result.emplace_back();
      halves[0].origin = halves[1].origin = stream.origin;
      for (auto [stop, site] : llvm::zip(stream.stops, stream.sites)) {
        halves[keyOf(stop) < cut ? 0 : 1].stops.push_back(stop);
        halves[keyOf(stop) < cut ? 0 : 1].sites.push_back(site);
      }
    }
    return result;
  }

  /// Gives an idle pointer to the far half of a stream, if that pays and registers are spare.
  void addSecondCursor(BlockPlan &plan, Block &block) {
    constexpr unsigned kCounterAndConstants = 3;
    constexpr int kSetUp = 12 * kCyclePrice;
    const unsigned needed =
        peakPressure(block) + (2 * (plan.streams.size() + 1)) + kCounterAndConstants;
    if (needed > kRegisterCount)
      return;
    // Two cursors can both have displacements only if nothing else wants Z.
    const bool zIsFree =
        plan.streams.size() == 1 && !zIsFlashOnly && block.getOps<LookupOp>().empty();
    int bestGain = kSetUp / static_cast<int>(cast<LoopOp>(loops.back()).getCount());
    Stream *divided = nullptr;
    std::array<Stream, 2> best;
    for (Stream &stream : plan.streams) {
      if (stream.origin.table || stream.stops.empty())
        continue;
      const int whole = pathOf(stream, Addressing::Displaced).price;
      for (const int64_t period : {int64_t{1} << 16, int64_t{256}}) {
        for (auto &halves : divisions(stream, period)) {
          const int gain = whole - pathOf(halves[0], Addressing::Displaced).price -
                           pathOf(halves[1], zIsFree ? Addressing::Displaced : Addressing::X).price;
          if (gain > bestGain) {
            bestGain = gain;
            divided = &stream;
            best = std::move(halves);
          }
        }
      }
    }
    if (!divided)
      return;
    *divided = std::move(best[0]);
    for (auto [op, place] : best[1].sites)
      plan.streamOf[op] = plan.streams.size();
    plan.streams.push_back(std::move(best[1]));
  }

  /// `paths` are through X and through Y or Z.
  [[nodiscard]] PointerChoice::Prices pricesOf(const Stream &stream,
                                               const std::array<Path, 2> &paths) const {
    if (stream.origin.table)
      return {kForbidden, kForbidden, 0};
    // Y must be saved, which counts outside loops; inside them an outer table may want Z.
    PointerChoice::Prices prices{paths[0].price, paths[1].price, paths[1].price};
    prices[1] += loops.empty() ? 8 * kCyclePrice : sparesY ? 2 : 1;
    prices[2] += loops.empty() || sparesY ? 1 : 2;
    for (auto [price, pointer] : llvm::zip(prices, kPointers))
      if (stream.pointer && pointer != stream.pointer)
        price += llvm::any_of(stream.stops, isAccess) ? 2 * kCyclePrice : kForbidden;
    if (zIsFlashOnly)
      prices[2] = 2 * kForbidden;
    return prices;
  }

  void choosePointers(BlockPlan &plan, const Stream &lookups, const Stream &windows) const {
    PointerChoice choice;
    SmallVector<std::pair<Stream *, std::array<Path, 2>>> candidates;
    choice.add(lookups, {kForbidden, kForbidden, 0});
    choice.add(windows, {0, kForbidden, kForbidden});
    for (Stream &stream : plan.streams) {
      const bool accessed = llvm::any_of(stream.stops, isAccess);
      stream.path = pathOf(stream, stream.origin.table ? Addressing::Flash : Addressing::X);
      if (!accessed && !stream.pointer)
        continue;
      const bool canDisplace = accessed && !stream.origin.table;
      candidates.push_back(
          {&stream,
           {stream.path, canDisplace ? pathOf(stream, Addressing::Displaced) : stream.path}});
      choice.add(stream, pricesOf(stream, candidates.back().second));
    }
    const SmallVector<unsigned> chosen = choice.solve();
    for (auto [candidate, pointer] : llvm::zip(candidates, llvm::drop_begin(chosen, 2))) {
      candidate.first->pointer = kPointers[pointer];
      candidate.first->path = std::move(candidate.second[pointer == 0 ? 0 : 1]);
    }
  }

  const Target &target;
  /// Whether loops should rather take Z, since nothing else needs it or would save Y.
  bool sparesY = false;
  bool zIsFlashOnly = false;
  SmallVector<Operation *> loops;
};

} // namespace

WindowOp windowOf(Operation *op) {
  if (!isa<ReadOp, WriteOp>(op))
    return nullptr;
  return op->getOperand(isa<WriteOp>(op) ? 1 : 0).getDefiningOp<WindowOp>();
}

BlockPlan planStreams(func::FuncOp function, const Target &target) {
  // So that each argument of a call belongs to a stream of the call's own block.
  function.walk([](CallOp call) {
    OpBuilder builder(call);
    for (OpOperand &address : call->getOpOperands()) {
      Operation *offset = address.get().getDefiningOp<OffsetOp>();
      address.set(offset ? builder.clone(*offset)->getResult(0)
                         : OffsetOp::create(builder, call.getLoc(), address.get(), ValueRange(),
                                            ArrayRef<int64_t>(), 0)
                               ->getResult(0));
    }
  });
  removeDeadCode(function.front());
  return Planner(function, target).plan(function.front());
}

} // namespace nttc::avr
