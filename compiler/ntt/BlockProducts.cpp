#include "compiler/ntt/BlockProducts.h"

#include "compiler/math/Modular.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

/// A constant goes on the right, the side that wraps.
std::pair<Value, Value> factorsOf(MulOp product) {
  if (product.getLhs().getDefiningOp<ConstantOp>() && product->getNumOperands() == 2)
    return {product.getRhs(), product.getLhs()};
  return {product.getLhs(), product.getRhs()};
}

void collectTerms(Value sum, SmallVectorImpl<Value> &terms, bool isRoot = true) {
  auto add = sum.getDefiningOp<AddOp>();
  if (!add || !hasProductTerm(sum) || (!isRoot && !sum.hasOneUse()))
    return terms.push_back(sum);
  for (Value operand : add->getOperands())
    collectTerms(operand, terms, false);
}

} // namespace

BlockProducts::BlockProducts(Kernel kernel, const Plan &plan, LoopNest &nest, Source source)
    : plan(plan), nest(nest), source(std::move(source)), q(kernel.ring().getQ()), block(1) {
  auto usesBlocks = llvm::find_if(kernel.function.front(), llvm::IsaPred<MulOp, InvertOp>);
  if (usesBlocks == kernel.function.front().end())
    return;
  TransformAttr basis = cast<PolyType>(usesBlocks->getResult(0).getType()).getTransform();
  block = basis.blockSize();
  if (block != 1)
    transform = describe(basis);
}

void BlockProducts::startBody() {
  wrapped.clear();
  halves.clear();
}

/// The constant that x^b stands for in the block of this index.
Value BlockProducts::blockTwiddle(unsigned at) {
  return nest.twiddle(block, at,
                      [&](unsigned index) { return transform->blockConstant(index / block); });
}

Value BlockProducts::times(Value value, Value twiddle) {
  return nest.create<zq::MulTwiddleOp>(value, twiddle, zq::RangeAttr());
}

void BlockProducts::accumulate(Value &sum, Value term) {
  sum = sum ? nest.create<zq::ModAddOp>(sum, term) : term;
}

void BlockProducts::accumulate(Value &sum, Value lhs, Value rhs) {
  accumulate(sum, nest.create<zq::ModMulOp>(lhs, rhs));
}

/// The right factor times x^b, where that takes no multiplication. Otherwise null.
Value BlockProducts::readyWrapped(MulOp product, unsigned at, bool afresh) {
  if (Value stored = product.getWrapped())
    return source(stored, at, afresh);
  auto constant = factorsOf(product).second.getDefiningOp<ConstantOp>();
  if (!constant || plan.plainConstants)
    return {};
  Value &value = wrapped[{product, at}];
  if (!value || afresh)
    value = nest.column(1, at, [&](unsigned index) {
      return mulMod(constant.getValues()[index], transform->blockConstant(index / block), q);
    });
  return value;
}

Value BlockProducts::wrap(MulOp product, unsigned at) {
  if (Value ready = readyWrapped(product, at, false))
    return ready;
  if (!wrapped.contains({product, at})) {
    Value value = source(factorsOf(product).second, at, false);
    unsigned start = at - at % block;
    Value &twiddle = wrapped[{Value(), start}];
    twiddle = twiddle && !plan.rereads ? twiddle : blockTwiddle(start);
    Value scaled = times(value, twiddle);
    wrapped[{product, at}] = scaled;
  }
  return wrapped.at({product, at});
}

/// The right factor is kept twice, first as it wraps around, so that every coefficient of the
/// product is the same sum over a sliding window.
void BlockProducts::copyFactors(MulOp product, unsigned at) {
  Int max = maxOfBytes(std::max(2U, bytesOf(q)));
  if (!copies.contains(product))
    copies[product] = !spareCopies.empty() ? spareCopies.pop_back_val()
                                           : std::pair{nest.scratch(Span{block}, max),
                                                       nest.scratch(Span{block}, max, 2)};
  auto &[left, right] = copies.find(product)->second;
  left.stage = nest.newStage();
  right.stage = nest.newStage();
  nest.store(source(product.getLhs(), at, false), left, at, max);
  Value value = source(product.getRhs(), at, false);
  nest.store(value, right, at, max, block);
  Value stored = product.getWrapped();
  nest.store(stored ? source(stored, at, false) : times(value, blockTwiddle(at)), right, at, max);
}

void BlockProducts::releaseCopies(MulOp product) {
  spareCopies.push_back(copies.at(product));
  copies.erase(product);
}

Value BlockProducts::rolledAt(MulOp product, unsigned at) {
  auto [left, right] = copies.at(product);
  left.grid = {};
  Value sum;
  for (unsigned degree = 0; degree < block; ++degree) {
    Value lhs = nest.load(left, 0, degree);
    accumulate(sum, lhs, nest.load(right, at, block - degree));
  }
  return sum;
}

Value BlockProducts::productAt(MulOp product, unsigned at) {
  if (plan.rolled && block != 1)
    return rolledAt(product, at);
  auto [left, right] = factorsOf(product);
  // A product of single values with a constant polynomial is one with a twiddle.
  if (auto constant = right.getDefiningOp<ConstantOp>();
      constant && block == 1 && !plan.plainConstants) {
    Value value = source(left, at, false);
    return times(value,
                 nest.twiddle(1, at, [&](unsigned index) { return constant.getValues()[index]; }));
  }
  unsigned start = at - at % block;
  Value sum;
  // With every operand at hand, selection adds the products column by column, with fewer carries.
  SmallVector<std::pair<Value, Value>> terms;
  for (unsigned degree = 0; degree < block; ++degree) {
    unsigned other = start + (at + block - degree) % block;
    Value rhs = degree > at % block ? wrap(product, other) : source(right, other, false);
    Value lhs = source(left, start + degree, false);
    if (plan.descending)
      terms.emplace_back(lhs, rhs);
    else
      accumulate(sum, lhs, rhs);
  }
  for (auto [lhs, rhs] : terms)
    accumulate(sum, lhs, rhs);
  // Lower coefficients need it, and this one's store may overwrite it.
  if (plan.descending && product.getWrapped() && at != start)
    source(product.getWrapped(), at, false);
  return sum;
}

void BlockProducts::addProduct(MulOp product, unsigned at, Halves &sum) {
  auto [left, right] = factorsOf(product);
  unsigned start = at - at % block;
  for (unsigned degree = 0; degree < block; ++degree) {
    unsigned other = start + (at + block - degree) % block;
    bool wraps = degree > at % block;
    Value lhs = source(left, start + degree, plan.rereads);
    if (Value ready = wraps ? readyWrapped(product, other, plan.rereads) : Value())
      accumulate(sum.low, lhs, ready);
    else
      accumulate(wraps ? sum.high : sum.low, lhs, source(right, other, plan.rereads));
  }
}

Value BlockProducts::sumAt(Value sum, unsigned at) {
  SmallVector<Value> terms;
  collectTerms(sum, terms);
  // Unless operands are read again, each product serves its whole block while they are at hand.
  Span served{plan.rereads ? 1 : block};
  unsigned first = at - at % served.count;
  if (!halves.contains({sum, at})) {
    SmallVector<Halves> sums(served.count);
    for (Value term : terms)
      if (auto product = term.getDefiningOp<MulOp>())
        for (auto [offset, each] : llvm::enumerate(sums))
          addProduct(product, first + offset, each);
    for (auto [offset, each] : llvm::enumerate(sums))
      halves[{sum, first + offset}] = each;
  }
  auto [low, high] = halves.at({sum, at});
  if (high) {
    // Division is the cheapest way to shorten it, and the block's constant makes up for that.
    unsigned bytes = bytesOf(q) + 1;
    Value shortened = nest.create<zq::ModDivideOp>(high, bytes, zq::RangeAttr());
    accumulate(low, shortened, nest.column(block, at, [&](unsigned index) {
      return residue(transform->blockConstant(index / block) * powerOfTwo(8 * bytes), q);
    }));
  }
  for (Value term : terms)
    if (!term.getDefiningOp<MulOp>())
      accumulate(low, source(term, at, false));
  return low;
}

} // namespace nttc::ntt
