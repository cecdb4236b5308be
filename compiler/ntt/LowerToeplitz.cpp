// A product as a Toeplitz matrix times a vector. Each halving takes three products of half the
// size:
//
//     | T1 T0 | | V0 |   | (T0 + T1) V1 + T1 (V0 - V1) |
//     | T2 T1 | | V1 | = | (T1 + T2) V0 - T1 (V0 - V1) |
//
// The matrix is only ever added, so a small factor stays short and is never negative. Each size is
// one subroutine, and the smallest is a schoolbook product.
#include "compiler/ntt/Diagonals.h"
#include "compiler/ntt/DirectProducts.h"
#include "dialects/Attributes.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

using Run = ExactSums::Run;

/// A product of so few and so short values is not worth the calls of a subroutine.
constexpr unsigned kMostInlinedColumns = 12;
constexpr unsigned kMostInlinedBytes = 2;

bool isInlined(RingAttr ring, unsigned halvings) {
  return halvings == 0 && ring.getN() <= kMostInlinedColumns &&
         bytesOf(ring.getQ() - 1) <= kMostInlinedBytes;
}

/// How the matrix is kept: as integers that are raised by `bias`, or else as residues.
struct Form {
  Int bias = 0;
  Int max = 0;
  unsigned bytes = 0;

  Form(const Diagonals &diagonals, unsigned halvings) {
    const int64_t q = diagonals.ring.getQ();
    const Interval range = diagonals.range();
    max = residueMax(q);
    const bool wrapsFreely = llvm::isPowerOf2_64(q) && bytesOf(range.hi - range.lo) >= bytesOf(max);
    if (range.hi - range.lo < max && !wrapsFreely) {
      bias = -range.lo;
      max = std::max<Int>(1, range.hi - range.lo);
    }
    bytes = bytesOf(std::min(max << halvings, residueMax(q)));
  }

  /// That of a sum of two entries, which is reduced only if it outgrows its bytes.
  [[nodiscard]] Form doubled(int64_t q) const {
    Form form = *this;
    form.max = bytesOf(2 * max) <= bytes ? 2 * max : std::max(max, residueMax(q));
    return form;
  }
};

/// The narrower factor is the matrix.
std::array<Value, 2> matrixAndVector(ConvolveOp product) {
  std::array<Value, 2> factors{product.getLhs(), product.getRhs()};
  std::ranges::stable_sort(factors, {}, [](Value factor) {
    const Interval range = Factor::of(factor).range();
    return range.hi - range.lo;
  });
  return factors;
}

/// `result` is then of a new stage.
void call(func::FuncOp callee, Cell &result, const Cell &matrix, const Cell &vector,
          LoopNest &nest) {
  SmallVector<Value> slices;
  result.stage = nest.newStage();
  for (auto [type, cell] : llvm::zip(callee.getArgumentTypes(), std::array{result, matrix, vector}))
    slices.push_back(nest.create<zq::SliceOp>(
        type, cell.buffer, cell.offset,
        slices.empty() ? nest.builder.getI64IntegerAttr(cell.stage) : IntegerAttr(),
        slices.empty() ? static_cast<uint64_t>(cell.range.hi) : 0));
  nest.create<func::CallOp>(callee, slices);
}

/// Row i takes matrix[i - j + size] times vector[j], where the vector has `size` values. The rows
/// of a run slide along the diagonals, so each column needs one new entry.
SmallVector<Bounded> sumRows(const Cell &matrix, const Cell &vector, const Run &run,
                             ExactSums &sums) {
  const unsigned size = vector.type().getCount();
  SmallVector<Bounded> totals(run.length);
  SmallVector<Bounded> entries;
  for (unsigned step = 0; step < size; ++step) {
    const Bounded factor = sums.load(vector + (size - 1 - step));
    for (unsigned lane = 0; lane < run.length; ++lane) {
      if (step + lane == entries.size())
        entries.push_back(sums.load(run.of(matrix) + (1 + step + lane)));
      totals[lane] = sums.add(totals[lane], sums.multiply(factor, entries[step + lane]));
    }
  }
  return totals;
}

/// A square matrix times a vector, as `sumRows` takes them.
class Subroutine {
public:
  static func::FuncOp build(Kernel kernel, const Plan &plan, unsigned size, Form form,
                            unsigned halvings) {
    Subroutine subroutine(kernel, plan, size, form);
    if (halvings == 0)
      subroutine.multiplyRows();
    else
      subroutine.halve(
          build(kernel, plan, size / 2, form.doubled(kernel.ring().getQ()), halvings - 1));
    return subroutine.function;
  }

private:
  Subroutine(Kernel kernel, const Plan &plan, unsigned size, Form form)
      : plan(plan), size(size), form(form), function(declare(kernel, size, form)),
        nest(function, function.getLoc()), sums(nest, kernel.ring().getQ()),
        result{function.getArgument(0), nest.newStage(), 0, {0, residueMax(sums.q)}},
        matrix{function.getArgument(1), 1, 0, {0, form.max}},
        vector{function.getArgument(2), 2, 0, result.range} {}

  static func::FuncOp declare(Kernel kernel, unsigned size, Form form) {
    OpBuilder builder(kernel.function);
    const Int max = residueMax(kernel.ring().getQ());
    Type words = builder.getType<zq::BufferType>(size, zq::Format::Words, bytesOf(max));
    Type diagonals = builder.getType<zq::BufferType>(2 * size, zq::Format::Words, form.bytes);
    std::string name = (kernel.function.getName() + "_toeplitz_" + Twine(size)).str();
    while (SymbolTable::lookupSymbolIn(kernel.function->getParentOp(), name))
      name += "_";
    auto function = func::FuncOp::create(builder, kernel.write.getLoc(), name,
                                         builder.getFunctionType({words, diagonals, words}, {}));
    function.setPrivate();
    function->setAttr(
        kDocAttr, builder.getStrArrayAttr(
                      {("a Toeplitz matrix of " + Twine(size) + " rows times a vector").str()}));
    for (StringRef inherited : {zq::kArithmeticAttr, kQuickAttr})
      if (Attribute value = kernel.function->getAttr(inherited))
        function->setAttr(inherited, value);
    function.setArgAttr(1, zq::kRangeAttr, builder.getAttr<zq::RangeAttr>(Interval{0, form.max}));
    function.setArgAttr(2, zq::kRangeAttr, builder.getAttr<zq::RangeAttr>(Interval{0, max}));
    builder.setInsertionPointToEnd(function.addEntryBlock());
    func::ReturnOp::create(builder, function.getLoc());
    return function;
  }

  void multiplyRows() {
    sums.forEachRun(size, plan.lanes, [&](const Run &run) {
      for (auto [lane, total] : llvm::enumerate(sumRows(matrix, vector, run, sums)))
        sums.store(total, run.of(result) + static_cast<int64_t>(lane));
    });
  }

  void halve(func::FuncOp smaller) {
    const int64_t half = size / 2;
    // The result is not needed yet, and holds V0 - V1 meanwhile.
    sums.forEachRun(half, plan.unroll, [&](const Run &run) {
      const SmallVector<Bounded> lower = sums.load(run.of(vector), run.length);
      for (unsigned lane = 0; lane < run.length; ++lane)
        sums.store(sums.subtract(lower[lane], sums.load(run.of(vector) + half + lane)),
                   run.of(result) + lane);
    });
    Cell common = sums.allocate(half, result.range.hi);
    call(smaller, common, matrix + half, result, nest);

    // T0 + T1 and T1 + T2 overlap, as T0 and T1 do.
    const Cell added = sums.allocate(3 * half, form.doubled(sums.q).max, form.bytes);
    sums.forEachRun(half, plan.unroll, [&](const Run &run) {
      SmallVector<Bounded> before = sums.load(run.of(matrix), run.length);
      for (int64_t start = 0; start < 3 * half; start += half) {
        for (unsigned lane = 0; lane < run.length; ++lane) {
          const Bounded after = sums.load(run.of(matrix) + start + half + lane);
          sums.store(sums.add(std::exchange(before[lane], after), after),
                     run.of(added) + start + lane);
        }
      }
    });
    std::array halves{result, result + half};
    call(smaller, halves[0], added, vector + half, nest);
    call(smaller, halves[1], added + half, vector, nest);

    result.stage = nest.newStage();
    sums.forEachRun(half, plan.unroll, [&](const Run &run) {
      const SmallVector<Bounded> shared = sums.load(run.of(common), run.length);
      for (unsigned lane = 0; lane < run.length; ++lane)
        sums.store(sums.add(sums.load(run.of(halves[0]) + lane), shared[lane]),
                   run.of(result) + lane);
      for (unsigned lane = 0; lane < run.length; ++lane)
        sums.store(sums.subtract(sums.load(run.of(halves[1]) + lane), shared[lane]),
                   run.of(result) + half + lane);
    });
  }

  const Plan &plan;
  unsigned size;
  Form form;
  func::FuncOp function;
  LoopNest nest;
  ExactSums sums;
  Cell result;
  Cell matrix;
  Cell vector;
};

/// What the bias adds to every row: itself times the sum of the vector.
Cell findExcess(const Cell &vector, Int bias, unsigned step, ExactSums &sums) {
  const Cell total = sums.allocate(1, vector.range.hi);
  total.store(sums.nest.constant(0), total.range.hi, sums.nest).setCarried(true);
  sums.forEachRun(vector.type().getCount(), step, [&](const Run &run) {
    Bounded sum = sums.load(total);
    for (unsigned lane = 0; lane < run.length; ++lane)
      sum = sums.add(sum, sums.load(run.of(vector) + lane));
    sums.store(sum, total);
  });
  const Cell excess = sums.allocate(1, vector.range.hi);
  sums.store(sums.multiply(sums.load(total), sums.add({}, bias)), excess);
  return excess;
}

} // namespace

ToeplitzShape toeplitzShape(RingAttr ring, Interval range, unsigned halvings) {
  const SmallVector<Band, 2> bands = bandsOf(ring);
  const unsigned rows = bands.front().rows;
  const Int max = residueMax(ring.getQ());
  const Form form({ring, {{.range = range}}}, halvings);
  const Int entry = std::min(form.max << halvings, maxOfBytes(form.bytes));
  const Int sum =
      llvm::isPowerOf2_64(ring.getQ()) ? max : max * entry * llvm::divideCeil(rows, 1U << halvings);
  return {rows,         static_cast<unsigned>(bands.size() * bands.size()),
          form.bytes,   bytesOf(max),
          bytesOf(sum), isInlined(ring, halvings)};
}

SmallVector<unsigned> halvingsFor(RingAttr ring) {
  constexpr unsigned kLongestLeaf = 40;
  constexpr unsigned kShortestLeaf = 8;
  SmallVector<unsigned> all;
  for (unsigned halvings = 0;; ++halvings) {
    const unsigned leaf = llvm::divideCeil(bandsOf(ring).front().rows, 1U << halvings);
    if (leaf <= kLongestLeaf)
      all.push_back(halvings);
    if (leaf < 2 * kShortestLeaf)
      return all;
  }
}

Interval matrixRange(ConvolveOp product) { return Factor::of(matrixAndVector(product)[0]).range(); }

/// Each band is a row of square matrices, whose vectors are padded with zeros so that they halve.
void lowerToeplitz(Kernel kernel, const Plan &plan, LoopNest &nest) {
  ExactSums sums(nest, kernel.ring().getQ());
  const Source narrow = Source::of(matrixAndVector(kernel.product())[0]);
  const Source wide = Source::of(matrixAndVector(kernel.product())[1]);
  const Diagonals diagonals(kernel.ring(), narrow);
  const Form form(diagonals, plan.halvings);
  const SmallVector<Band, 2> bands = bandsOf(kernel.ring());
  const int64_t rows = bands.front().rows;
  const int64_t squares = std::ssize(bands);
  const auto size = static_cast<int64_t>(llvm::alignTo(rows, 1U << plan.halvings));
  const Int max = residueMax(sums.q);

  nest.create<zq::SweepOp>("lay out the factors", 0, kernel.ring().getN());
  std::vector<Entry> padded(squares * size);
  for (int64_t index = 0; index < squares * rows; ++index)
    wide.addTo(padded[index / rows * size + index % rows], index, false);
  const Cell vector = sums.allocate(padded.size(), max);
  layOut(padded, 0, wide.cell, vector, plan.unroll, sums);
  const Cell excess =
      form.bias != 0 ? findExcess(vector, form.bias, 4 * plan.unroll, sums) : Cell();
  auto matrices = llvm::map_to_vector(bands, [&](const Band &band) {
    const std::vector<Entry> entries =
        diagonals.of(band, band.first - (squares - 1) * rows - size, band.first + size);
    const Cell matrix = sums.allocate(entries.size(), form.max, form.bytes);
    layOut(entries, form.bias, narrow.cell, matrix, plan.unroll, sums);
    return matrix;
  });

  nest.create<zq::SweepOp>(plan.halvings == 0 ? "schoolbook product" : "Toeplitz product", 0,
                           kernel.ring().getN());
  Rows result(kernel, plan, sums);
  if (isInlined(kernel.ring(), plan.halvings)) {
    for (auto [band, matrix] : llvm::zip(bands, matrices))
      result.forEachRun(band, plan.lanes, [&](const Run &run) {
        const SmallVector<Bounded> totals = sumRows(matrix, vector, run, sums);
        const Bounded taken = excess.buffer ? sums.load(excess) : Bounded();
        for (auto [lane, total] : llvm::enumerate(totals))
          result.store(sums.subtract(total, taken), lane);
      });
    return;
  }
  func::FuncOp multiply = Subroutine::build(kernel, plan, size, form, plan.halvings);
  auto parts = llvm::map_to_vector(bands, [&](const Band &) { return sums.allocate(size, max); });
  for (auto [band, matrix] : llvm::zip(bands, matrices)) {
    for (int64_t square = 0; square < squares; ++square)
      call(multiply, parts[square], matrix + (squares - 1 - square) * rows, vector + square * size,
           nest);
    result.forEachRun(band, plan.unroll, [&](const Run &run) {
      const Bounded taken = excess.buffer ? sums.load(excess) : Bounded();
      for (unsigned lane = 0; lane < run.length; ++lane) {
        Bounded sum;
        for (const Cell &part : parts)
          sum = sums.add(sum, sums.load(run.of(part) + lane));
        result.store(sums.subtract(sum, taken), lane);
      }
    });
  }
}

} // namespace nttc::ntt
