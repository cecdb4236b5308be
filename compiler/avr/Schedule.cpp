// The AVR has no latency to hide, so order matters only for registers and pointers. Arithmetic
// stays as selected; reads sink where registers are short, and accesses trade places to save
// adjustments.
#include "compiler/avr/PointerPath.h"

using namespace mlir;

namespace nttc::avr {
namespace {

/// What is left for data beside a pointer or two, a counter and some constants.
constexpr unsigned kComfortablePressure = 22;

bool touchesRam(Operation *op) {
  return isa<ReadOp, WriteOp, CallOp, LoopOp, LayersOp, SweepOp>(op);
}
bool touchesFlash(Operation *op) {
  return isa<ReadFlashOp, LookupOp, CallOp, LoopOp, LayersOp, SweepOp>(op);
}

/// Moves each read down to the carry chain that first uses it, but past no access to the same
/// memory.
void sinkReads(Block &block) {
  // For each op, the latest op at or before it that lies in no chain's middle.
  DenseMap<Operation *, Operation *> chainStart;
  DenseMap<Operation *, unsigned> place;
  Operation *awaited = nullptr;
  SmallVector<Operation *> chain;
  unsigned next = std::numeric_limits<unsigned>::max();
  for (Operation &op : llvm::reverse(block)) {
    chain.push_back(&op);
    place[&op] = next--;
    if (const Value carry = carryInOf(&op))
      awaited = carry.getDefiningOp();
    else if (awaited == &op)
      awaited = nullptr;
    if (awaited)
      continue;
    for (Operation *member : chain)
      chainStart[member] = &op;
    chain.clear();
  }

  std::array<Operation *, 2> barrier{};
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isa<ReadOp, ReadFlashOp>(op)) {
      Operation *first = barrier[isa<ReadOp>(op) ? 0 : 1];
      for (Operation *user : op.getUsers()) {
        Operation *start = chainStart.lookup(block.findAncestorOpInBlock(*user));
        if (!first || place.lookup(start) < place.lookup(first))
          first = start;
      }
      op.moveBefore(first);
      place[&op] = place.lookup(first);
    }
    barrier[0] = touchesRam(&op) ? &op : barrier[0];
    barrier[1] = touchesFlash(&op) ? &op : barrier[1];
  }
}

Value baseOf(Operation *op) { return op->getOperand(isa<WriteOp>(op) ? 1 : 0); }

bool inSameStream(Access a, Access b) {
  return baseOf(a) == baseOf(b) && a.getStrides() == b.getStrides() &&
         llvm::equal(a.getIndices(), b.getIndices());
}

int64_t strideOf(Access access, Block &block) {
  int64_t total = 0;
  for (auto [index, stride] : llvm::zip(access.getIndices(), access.getStrides()))
    total += index.getParentBlock() == &block ? stride : 0;
  return total;
}

/// Takes the bytes of a coefficient in reverse where the loop runs downwards, or where they lie
/// planes apart and the pointer is already in the last plane.
void reverseBytes(Block &block) {
  const auto isNear = [](Access a, Access b) {
    return std::abs(a.getOffset() - b.getOffset()) <= kMaxDisplacement;
  };
  DenseMap<Value, Access> latest;
  for (Operation *next = block.empty() ? nullptr : &block.front(); next;) {
    Operation *op = std::exchange(next, next->getNextNode());
    if (!isa<ReadOp, WriteOp>(op))
      continue;
    SmallVector<Access, 4> run{cast<Access>(op)};
    const bool descends = strideOf(run.front(), block) < 0;
    for (; next && next->getName() == op->getName(); next = next->getNextNode()) {
      auto access = cast<Access>(next);
      const int64_t gap = access.getOffset() - run.back().getOffset();
      const bool goesOn = gap > kMaxDisplacement || (descends && gap == 1);
      if (!inSameStream(access, run.back()) || !goesOn)
        break;
      run.push_back(access);
    }
    Access &before = latest[baseOf(op)];
    if (isNear(run.front(), run.back()) ||
        (before && !isNear(before, run.front()) && isNear(before, run.back()))) {
      for (auto [earlier, later] : llvm::zip(run, llvm::drop_begin(run)))
        later->moveBefore(earlier);
      std::ranges::reverse(run);
    }
    before = run.back();
  }
}

/// Reorders the reads, and the writes, of a loop that works in place on one stream.
class AccessOrder {
public:
  AccessOrder(LoopOp loop, const Target &target) : loop(loop), target(target) {}

  void improve() {
    if (!collect())
      return;
    int best = price(order);
    if (best <= floorPrice())
      return;
    pressure = pressureBeforeEachOp(*loop.getBody());
    ceiling = std::max(*llvm::max_element(pressure), kComfortablePressure);
    const Order selected = order;
    // Reads and writes meet end to end, so their orders are chosen together.
    const std::vector<Order> ofReads = rearrangements(/*writes=*/false);
    const std::vector<Order> ofWrites = rearrangements(/*writes=*/true);
    for (const Order &reads : ofReads) {
      for (const Order &writes : ofWrites) {
        Order candidate = reads;
        for (size_t i = 0; i < candidate.size(); ++i)
          if (sites[i].isWrite)
            candidate[i] = writes[i];
        if (const int cost = price(candidate, best); cost < best) {
          best = cost;
          order = std::move(candidate);
        }
      }
    }
    if (order != selected)
      apply();
  }

private:
  struct Site {
    Operation *op = nullptr;
    unsigned place = 0;
    int64_t offset = 0;
    bool isWrite = false;
  };
  /// A permutation of `sites` that keeps each within its run of reads or of writes.
  using Order = SmallVector<unsigned, 0>;

  bool collect() {
    constexpr size_t kMaxSites = 256;
    DenseSet<int64_t> written;
    for (auto [place, op] : llvm::enumerate(*loop.getBody())) {
      if (!touchesRam(&op))
        continue;
      auto access = dyn_cast<Access>(op);
      if (!access)
        return false;
      if ((!sites.empty() && !inSameStream(access, cast<Access>(sites.front().op))) ||
          (isa<WriteOp>(op) && !written.insert(access.getOffset()).second))
        return false;
      order.push_back(sites.size());
      sites.push_back({&op, static_cast<unsigned>(place), access.getOffset(), isa<WriteOp>(op)});
    }
    if (sites.empty() || sites.size() > kMaxSites)
      return false;
    advance = strideOf(cast<Access>(sites.front().op), *loop.getBody());
    return true;
  }

  /// Calls `visit` with the bounds of each run of reads or of writes.
  template <typename Visit>
  void forEachRun(const Visit &visit) const {
    for (size_t begin = 0, end = 0; begin < sites.size(); begin = end) {
      while (end < sites.size() && sites[end].isWrite == sites[begin].isWrite)
        ++end;
      visit(begin, end);
    }
  }

  /// Up or down by offset or by offset within a page, and in steps of some size, going up in each.
  [[nodiscard]] std::vector<Order> rearrangements(bool writes) const {
    const int64_t lowest = llvm::min_element(sites, [](const Site &a, const Site &b) {
                             return a.offset < b.offset;
                           })->offset;
    std::vector<Order> result{order};
    for (const int64_t period : {int64_t{1} << 16, int64_t{256}}) {
      for (const int64_t descent : {0, 8, 64, 128}) {
        const auto key = [&](unsigned site) {
          const int64_t offset = sites[site].offset - lowest;
          const int64_t inPeriod = offset % period;
          const int64_t step = descent == 0 ? 0 : -(inPeriod / descent);
          // Neighbours stay together, and the walk over pages turns back where it ended.
          const int64_t lane = inPeriod / 8;
          const bool back = writes != (std::popcount(static_cast<uint64_t>(lane)) % 2 != 0);
          return std::tuple(step, lane, back ? -(offset / period) : offset / period, offset, site);
        };
        Order candidate = order;
        forEachRun([&](size_t begin, size_t end) {
          if (sites[begin].isWrite == writes)
            llvm::sort(MutableArrayRef(candidate).slice(begin, end - begin),
                       [&](unsigned a, unsigned b) { return key(a) < key(b); });
        });
        if (!llvm::is_contained(result, candidate) && fits(candidate))
          result.push_back(std::move(candidate));
      }
    }
    return result;
  }

  /// The site beside which each goes: a read rises no further than it must, and a write sinks.
  [[nodiscard]] SmallVector<unsigned> anchors(const Order &candidate) const {
    SmallVector<unsigned> anchor(sites.size());
    forEachRun([&](size_t begin, size_t end) {
      const ArrayRef<unsigned> run = ArrayRef(candidate).slice(begin, end - begin);
      unsigned reached = sites[begin].isWrite ? begin : end;
      if (sites[begin].isWrite)
        for (const unsigned site : run)
          anchor[site] = reached = std::max(reached, site);
      else
        for (const unsigned site : llvm::reverse(run))
          anchor[site] = reached = std::min(reached, site);
    });
    return anchor;
  }

  [[nodiscard]] bool fits(const Order &candidate) const {
    std::vector<int> change(pressure.size() + 1);
    for (auto [site, anchor] : llvm::zip(sites, anchors(candidate))) {
      const auto [from, to] = std::minmax(site.place, sites[anchor].place);
      ++change[from + 1];
      --change[to + 1];
    }
    int extra = 0;
    return llvm::all_of(llvm::zip(pressure, change), [&](auto both) {
      return std::get<0>(both) + (extra += std::get<1>(both)) <= ceiling;
    });
  }

  [[nodiscard]] int price(const Order &candidate,
                          int limit = std::numeric_limits<int>::max()) const {
    const auto stops = llvm::map_to_vector(candidate, [&](unsigned site) {
      return Stop{sites[site].isWrite ? Stop::Kind::Store : Stop::Kind::Load, sites[site].offset};
    });
    return cheapestPath({stops, Addressing::Displaced, advance, std::nullopt, limit}, target).price;
  }

  /// With no adjustment at all.
  [[nodiscard]] int floorPrice() const {
    int total = 0;
    for (const Site &site : sites)
      total += priceOf(accessCost(site.isWrite, 0, /*displaced=*/true), target);
    return total;
  }

  void apply() {
    const SmallVector<unsigned> anchor = anchors(order);
    Operation *previous = nullptr;
    for (const unsigned site : order) {
      if (sites[site].isWrite && anchor[site] != site)
        sites[site].op->moveAfter(previous);
      previous = sites[site].op;
    }
    for (const unsigned site : llvm::reverse(order)) {
      if (!sites[site].isWrite && anchor[site] != site)
        sites[site].op->moveBefore(previous);
      previous = sites[site].op;
    }
  }

  LoopOp loop;
  const Target &target;
  SmallVector<Site> sites;
  Order order;
  int64_t advance = 0;
  std::vector<unsigned> pressure;
  unsigned ceiling = 0;
};

} // namespace

void schedule(func::FuncOp function) {
  removeDeadCode(function.front());
  for (FrameOp frame : llvm::make_early_inc_range(function.front().getOps<FrameOp>()))
    if (frame->use_empty())
      frame.erase();
  const Target target = targetOf(function);
  function.walk([&](Block *block) {
    reverseBytes(*block);
    if (peakPressure(*block) > kComfortablePressure)
      sinkReads(*block);
    if (auto loop = dyn_cast<LoopOp>(block->getParentOp()))
      AccessOrder(loop, target).improve();
  });
}

} // namespace nttc::avr
