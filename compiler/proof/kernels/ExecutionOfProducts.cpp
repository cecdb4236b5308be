// The ops that only products without a transform use: windows, and calls of subroutines.
#include "compiler/proof/Remembered.h"
#include "compiler/proof/kernels/Execution.h"
#include "dialects/zq/Update.h"

using namespace mlir;

namespace nttc::proof {

Execution::Seen &Execution::see(Value buffer) {
  auto [entry, isNew] = seen.try_emplace(buffer);
  std::optional<Range> all;
  for (unsigned index = 0; isNew && index < proof::countOf(buffer); ++index) {
    std::optional<Datum> datum = element(buffer, index);
    entry->second.elements.push_back(datum ? std::optional(products.shorten(datum->residue))
                                           : std::nullopt);
    if (datum)
      all = entry->second.range = all.value_or(datum->range).join(datum->range);
  }
  return entry->second;
}

LogicalResult Execution::checkDistance(zq::WindowOp window) {
  const Datum &distance = values.at(window.getDistance());
  if (!distance.cases || !Range{0, window.room()}.contains(distance.range))
    return refuse(window) << "a window's distance is not that of one term, or may leave the buffer";
  return success();
}

/// The load is done for every word that the term behind the distance can be.
LogicalResult Execution::loadThrough(zq::WindowOp window, zq::LoadOp load) {
  // Its store checks its bounds, and needs no residue of it.
  if (zq::Update::through(window)) {
    values[load].residue = residues.unknown("the word at a term's place");
    return success();
  }
  if (failed(checkDistance(window)))
    return failure();
  const Datum distance = values.at(window.getDistance());
  Seen &buffer = see(window.getBuffer());
  Datum &value = values[load];
  if (!value.range.contains(buffer.range))
    return refuse(load) << "a window sees values in " << buffer.range.str() << ", not in "
                        << value.range.str();

  const int64_t start =
      position(window.getIndices(), window.getStrides(), window.getOffset() + load.getOffset());
  const unsigned size = window.getType().getSize();
  Products::Share &share = buffer.shares[{distance.cases, start}];
  if (!share.values) {
    std::vector<Products::Short> found;
    for (int64_t bytes : *distance.cases) {
      const std::optional<Products::Short> &reached = buffer.elements[start + bytes / size];
      if (bytes % size != 0 || !reached)
        return refuse(load) << "a window at a distance of " << bytes << " finds no element";
      found.push_back(*reached);
    }
    share = products.share(std::move(found));
  }
  value.residue = products.apply(share, distance.term);
  return success();
}

/// Each word within reach gains a function of the term: the step where the distance leads to that
/// word, and otherwise zero.
LogicalResult Execution::storeThrough(zq::StoreOp store) {
  std::optional<zq::Update> update = zq::Update::through(store.getBuffer());
  if (!update)
    return refuse(store) << "a store through a window does not add to the word that is there";
  zq::WindowOp window = update->window;
  if (failed(checkDistance(window)))
    return failure();
  const Datum distance = values.at(window.getDistance());
  const Datum step = values.at(update->step);
  if (!step.cases || step.term != distance.term)
    return refuse(store) << "what is added through a window does not follow from its term";
  const int64_t size = window.getType().getSize();
  if (llvm::any_of(*distance.cases, [&](int64_t bytes) { return bytes % size != 0; }))
    return refuse(store) << "a window may lie across two words";

  products.takesWordsApart = step.range.isPoint();
  const Range assumed = values.at(update->load).range;
  const Products::Short zero = products.shorten({});
  int64_t index =
      position(window.getIndices(), window.getStrides(), window.getOffsetAttr().getInt());
  for (int64_t bytes = 0; bytes < distance.range.hi.small() + size; bytes += size, ++index) {
    Products::Share &gain = gains[{distance.cases, step.cases, bytes}];
    if (!gain.values) {
      std::vector<Products::Short> added;
      for (auto [place, amount] : llvm::zip_equal(*distance.cases, *step.cases))
        added.push_back(place == bytes ? products.shorten(residues.constant(amount)) : zero);
      gain = products.share(std::move(added));
    }
    FailureOr<Datum> old = read(store, window.getBuffer(), index, assumed);
    if (failed(old) || failed(write(store, window.getBuffer(), index,
                                    {residues.add(old->residue, products.apply(gain, step.term)),
                                     old->range.join(old->range + step.range)})))
      return failure();
  }
  return success();
}

LogicalResult Execution::prepareCall(func::CallOp call) {
  auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(function, call.getCalleeAttr());
  auto slices = llvm::map_to_vector(
      call.getOperands(), [](Value operand) { return operand.getDefiningOp<zq::SliceOp>(); });
  if (!expands || slices.size() != 3 || llvm::is_contained(slices, zq::SliceOp()) ||
      callee.isExternal() || proof::countOf(slices[1]) != 2 * proof::countOf(slices[0]) ||
      proof::countOf(slices[2]) != proof::countOf(slices[0]) || entryRange(callee.getArgument(0)) ||
      !entryRange(callee.getArgument(1)) || !entryRange(callee.getArgument(2)))
    return refuse(call) << "a call does not take a result, a matrix and a vector";
  zq::SliceOp result = slices.front();
  for (zq::SliceOp input : llvm::drop_begin(slices)) {
    const bool mayBeOne = argumentsAreApart ? input.getBuffer() == result.getBuffer()
                                            : mayAlias(input.getBuffer(), result.getBuffer());
    if (mayBeOne && input.getOffset() < result.getOffset() + proof::countOf(result) &&
        result.getOffset() < input.getOffset() + proof::countOf(input))
      return refuse(call) << "a call's result may overlap what it reads";
  }
  if (!llvm::is_contained(subroutines, callee))
    subroutines.push_back(callee);
  return success();
}

std::vector<Residue> Execution::toeplitz(ArrayRef<Residue> matrix, ArrayRef<Residue> vector) {
  const std::vector<Residue> reversed(vector.rbegin(), vector.rend());
  std::vector<Residue> rows;
  while (rows.size() < vector.size())
    rows.push_back(products.dot(matrix.slice(rows.size() + 1, vector.size()), reversed));
  return rows;
}

LogicalResult Execution::executeCall(func::CallOp call) {
  auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(function, call.getCalleeAttr());
  std::array<std::vector<Residue>, 3> operands;
  for (unsigned number : {1, 2}) {
    auto slice = call.getOperand(number).getDefiningOp<zq::SliceOp>();
    const Range accepts = *entryRange(callee.getArgument(number));
    for (int64_t index = 0; index < proof::countOf(slice); ++index) {
      FailureOr<Datum> datum =
          read(call, slice.getBuffer(), slice.getOffsetAttr().getInt() + index, accepts);
      if (failed(datum))
        return failure();
      operands.at(number).push_back(datum->residue);
    }
  }
  auto result = call.getOperand(0).getDefiningOp<zq::SliceOp>();
  const Range left = resultRange(callee);
  int64_t index = result.getOffsetAttr().getInt();
  for (Residue &row : toeplitz(operands[1], operands[2]))
    if (failed(write(call, result.getBuffer(), index++, {std::move(row), left})))
      return failure();
  return success();
}

} // namespace nttc::proof
