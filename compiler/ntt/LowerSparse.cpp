// A product with a sparse factor. The other factor's diagonals are laid out with both signs, so
// that a term is a distance in memory, and a coefficient is a sum of one load for each term.
// A product with 1 only writes the terms out, and adds each at its own place instead.
#include "compiler/ntt/Diagonals.h"
#include "compiler/ntt/DirectProducts.h"
#include "compiler/ntt/Steps.h"

#include <numeric>

using namespace mlir;

namespace nttc::ntt {
namespace {

constexpr unsigned kSignBit = 15;
/// The most that a word in memory holds.
constexpr Int kLargestWord = maxOfBytes(4);

/// Small values are kept as integers, raised so that none is negative, and others as residues.
struct Form {
  Int bias = 0;
  Int max = 0;

  explicit Form(const Diagonals &diagonals) {
    const int64_t q = diagonals.ring.getQ();
    const Interval range = diagonals.range();
    const Int magnitude = std::max(-range.lo, range.hi);
    // With q for -0, a negative is one subtraction.
    max = std::max(residueMax(q), std::min<Int>(q, maxOfBytes(bytesOf(q - 1))));
    if (2 * magnitude < q - 1) {
      bias = magnitude;
      max = 2 * magnitude;
    }
  }
};

/// The negatives follow the diagonals, and overlap them where those end as these begin.
unsigned overlapIn(RingAttr ring) { return ring.getWrap() == Wrap::Negacyclic ? ring.getN() : 0; }

/// A degree of n or more is brought below n, so that no word leads outside a buffer.
Num degreeOf(Num term, unsigned n) {
  const Num degree = term.low(bitsOf(n - 1));
  return std::has_single_bit(n) ? degree : (degree - n).lift(n);
}

/// How the terms are counted on the stack.
struct Counts {
  /// 1 for counts that start at the number of terms, so that they cannot become negative. 2 for a
  /// row of counts for each sign, where that keeps each count in a byte.
  unsigned rows = 1;
  /// Of a row. With a power of two, no degree needs more than a mask to stay within it.
  unsigned length;
  Int start;
  Int max;

  Counts(unsigned n, unsigned weight) : length(n), start(weight), max(2 * start) {
    if (bytesOf(weight) < bytesOf(max) && weight >= n) {
      rows = 2;
      max = std::exchange(start, 0);
    }
    if (const unsigned padded = std::bit_ceil(n); (padded - n) * rows * bytesOf(max) < weight)
      length = padded;
  }
};

/// -1 for a term with a minus, and otherwise 0.
Num signOf(Num term) { return (term.constant(INT8_MAX) - (term >> 8)) >> 8; }

void writeTermsOut(Kernel kernel, const Plan &plan, LoopNest &nest) {
  const unsigned n = kernel.ring().getN();
  ExactSums sums(nest, kernel.ring().getQ());
  const Cell terms = Source::of(kernel.product().getLhs()).cell;
  const Counts form(n, terms.type().getCount());
  Rows result(kernel, plan, sums);
  const unsigned all = form.rows * form.length;
  Cell counts = sums.allocate(all, form.max);
  const unsigned size = counts.type().getSize();

  nest.create<zq::SweepOp>("count the terms", 0, n);
  sums.forEachRun(all, all <= 2 * plan.unroll ? all : plan.unroll, [&](const ExactSums::Run &run) {
    Value start = nest.constant(form.start);
    for (unsigned lane = 0; lane < run.length; ++lane)
      (run.of(counts) + lane).store(start, counts.range.hi, nest);
  });
  const int64_t started = std::exchange(counts.stage, nest.newStage());
  nest.repeat(terms.type().getCount(), [&](Value index) {
    const Bounded term = sums.load(terms.by(index, 1));
    auto derive = [&](StringRef title, function_ref<Num(Num)> body) -> Value {
      return buildRoutine(nest.builder, nest.location, title, "addition", term,
                          [&](ArrayRef<Num> in) { return body(in[0]); });
    };
    Value step = derive("find a term's sign", [&](Num word) {
      const Num sign = form.rows == 1 ? signOf(word) : word.constant(0);
      return sign + sign + 1;
    });
    Value distance = derive("find a term's place", [&](Num word) {
      const Num row = form.rows == 1 ? word.constant(0) : word.constant(0) - signOf(word);
      const Num start = row * form.length;
      const Num place = degreeOf(word, form.length) + start;
      return size == 2 ? place + place : place * size;
    });
    auto word = nest.builder.getType<zq::BufferType>(1U, zq::Format::Words, size);
    Value window = nest.create<zq::WindowOp>(word, counts.buffer, distance, ValueRange(),
                                             ArrayRef<int64_t>(), 0, started);
    Value sum = nest.create<zq::AddOp>(Cell{window, started}.load(nest), step);
    Cell{window, counts.stage}.store(sum, counts.range.hi, nest);
  });

  nest.create<zq::SweepOp>("write the counts out", 0, n);
  const unsigned lanes = std::lcm(plan.lanes, periodOf(kernel.function));
  result.forEachRun({0, n}, lanes, [&](const ExactSums::Run &run) {
    for (unsigned lane = 0; lane < run.length; ++lane) {
      const Cell cell = run.of(counts) + lane;
      const Bounded count = sums.add(sums.load(cell), -form.start);
      result.store(sums.subtract(count, form.rows == 1 ? Bounded() : sums.load(cell + form.length)),
                   lane);
    }
  });
}

class SparseLowering {
public:
  SparseLowering(Kernel kernel, const Plan &plan, LoopNest &nest)
      : plan(plan), nest(nest), n(kernel.ring().getN()), sums(nest, kernel.ring().getQ()),
        diagonals(kernel.ring(), Source::of(kernel.product().getRhs())), form(diagonals),
        terms(Source::of(kernel.product().getLhs()).cell), weight(terms.type().getCount()),
        groups(weight / plan.terms > 1 ? weight / plan.terms : 0), result(kernel, plan, sums) {}

  void run() {
    const SmallVector<Band, 2> bands = bandsOf(diagonals.ring);
    // All of the factor is read before the result, which may be the same object, is written.
    nest.create<zq::SweepOp>("lay out both signs", 0, n);
    auto rows = llvm::map_to_vector(bands, [&](const Band &band) { return layOutSigns(band); });
    findDistances(rows.front().type());

    nest.create<zq::SweepOp>("add the terms", 0, n);
    const Int most = std::min(plan.terms * form.max,
                              llvm::isPowerOf2_64(sums.q) ? residueMax(sums.q) : kLargestWord);
    if (groups != 0)
      partials = sums.allocate(groups * plan.lanes, most);
    for (auto [band, row] : llvm::zip(bands, rows))
      result.forEachRun(band, plan.lanes,
                        [&](const ExactSums::Run &run) { addTerms(run.of(row), run.length); });
  }

private:
  Cell layOutSigns(const Band &band) {
    std::vector<Entry> entries =
        diagonals.of(band, int64_t{band.first} - n, band.first + band.rows);
    const auto negatives = llvm::map_to_vector(entries, std::mem_fn(&Entry::negated));
    const unsigned overlap = overlapIn(diagonals.ring);
    toNegatives = entries.size() - overlap;
    llvm::append_range(entries, llvm::drop_begin(negatives, overlap));
    const Cell row = sums.allocate(entries.size(), form.max);
    layOut(entries, form.bias, diagonals.source.cell, row, plan.unroll, sums);
    return row;
  }

  void findDistances(zq::BufferType row) {
    distances = sums.allocate(weight, Int{n + toNegatives} * row.getSize());
    nest.repeat(weight, [&](Value index) {
      Value distance =
          buildRoutine(nest.builder, nest.location, "find a term's distance", "addition",
                       sums.load(terms.by(index, 1)), [&](ArrayRef<Num> in) {
                         const Num degree = degreeOf(in[0], n);
                         return ((in[0] >> kSignBit) * toNegatives + n - degree) * row.getSize();
                       });
      distances.by(index, 1).store(distance, distances.range.hi, nest);
    });
  }

  void addWindows(MutableArrayRef<Bounded> totals, const Cell &row, const Cell &first,
                  unsigned count) {
    auto type = nest.builder.getType<zq::BufferType>(static_cast<unsigned>(totals.size()),
                                                     zq::Format::Words, row.type().getSize());
    for (unsigned term = 0; term < count; ++term) {
      Value distance = (first + term).load(nest);
      Value window = nest.create<zq::WindowOp>(type, row.buffer, distance, row.indices,
                                               ArrayRef(row.strides), row.offset, row.stage);
      addRun(totals, {window, row.stage, 0, row.range});
    }
  }

  void addRun(MutableArrayRef<Bounded> totals, Cell cell) {
    for (Bounded &total : totals) {
      total = sums.add(total, sums.load(cell));
      ++cell.offset;
    }
  }

  /// A loop carries no registers, so each group of terms leaves its sums on the stack.
  void addTerms(const Cell &row, unsigned lanes) {
    partials.stage = nest.newStage();
    nest.repeat(groups, [&](Value group) {
      SmallVector<Bounded> totals(lanes);
      addWindows(totals, row, distances.by(group, plan.terms), plan.terms);
      for (unsigned lane = 0; lane < lanes; ++lane)
        sums.store(totals[lane], partials.by(group, lanes) + lane);
    });
    SmallVector<Bounded> totals(lanes);
    for (int64_t group = 0; group < groups; ++group)
      addRun(totals, partials + group * lanes);
    const unsigned done = groups * plan.terms;
    addWindows(totals, row, distances + done, weight - done);
    for (unsigned lane = 0; lane < lanes; ++lane)
      result.store(sums.add(totals[lane], -form.bias * weight), lane);
  }

  const Plan &plan;
  LoopNest &nest;
  unsigned n;
  ExactSums sums;
  Diagonals diagonals;
  Form form;
  Cell terms;
  unsigned weight;
  unsigned groups;
  Rows result;
  /// From a diagonal to its negative, in elements.
  unsigned toNegatives = 0;
  Cell distances;
  Cell partials;
};

} // namespace

SparseShape sparseShape(ConvolveOp product) {
  const RingAttr ring = product.getType().getRing();
  if (isOne(product.getRhs())) {
    const Counts counts(ring.getN(), termsOf(product.getLhs()));
    return {bytesOf(counts.max), counts.rows * counts.length * bytesOf(counts.max)};
  }
  const Form form({ring, {{.range = Factor::of(product.getRhs()).range()}}});
  Int sum = form.max * termsOf(product.getLhs());
  if (llvm::isPowerOf2_64(ring.getQ()))
    sum = std::min(sum, residueMax(ring.getQ()));
  unsigned entries = 0;
  for (const Band &band : bandsOf(ring))
    entries += 2 * (ring.getN() + band.rows) - overlapIn(ring);
  return {bytesOf(sum), entries * bytesOf(form.max)};
}

void lowerSparse(Kernel kernel, const Plan &plan, LoopNest &nest) {
  if (isOne(kernel.product().getRhs()))
    writeTermsOut(kernel, plan, nest);
  else
    SparseLowering(kernel, plan, nest).run();
}

} // namespace nttc::ntt
