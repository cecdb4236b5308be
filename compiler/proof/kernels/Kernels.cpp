// From a kernel's ntt ops to its exact zq ops: both are evaluated, and must give the same forms.
#include "compiler/proof/Proofs.h"
#include "compiler/proof/Remembered.h"
#include "compiler/proof/kernels/Execution.h"
#include "compiler/proof/kernels/Maps.h"

#include "mlir/IR/OperationSupport.h"

using namespace mlir;

namespace nttc::proof {
namespace {

SmallVector<Operation *> mapsOf(func::FuncOp function) {
  return llvm::filter_to_vector(llvm::make_pointer_range(function.front()), isMap);
}

class KernelProof {
public:
  KernelProof(func::FuncOp before, func::FuncOp after, ntt::WriteOp write, Routines &routines)
      : function(after), write(write), norm(write.getValue().getDefiningOp<ntt::NormOp>()),
        n(write.getValue().getType().getRing().getN()), inputs(after, n),
        residues(write.getValue().getType().getRing().getQ(), Products::atomsFor(inputs)),
        products(inputs, residues, n), definition(inputs, residues, products),
        execution(after, mapsOf(before), inputs, residues, routines, products),
        allowed(resultRange(after).meet(writtenRange(write))) {
    execution.expands = !before.getOps<ntt::ConvolveOp>().empty();
  }

  LogicalResult run() {
    if (failed(execution.prepare()))
      return failure();
    auto isIndex = [](Value argument) { return argument.getType().isIndex(); };
    if (llvm::any_of(function.getArguments().drop_back(), isIndex))
      return refuse(function) << "an index is not its last argument";
    Value last = function.getArguments().back();
    if (!isIndex(last))
      return compare(SmallVector<unsigned>(function.getNumArguments()), 0,
                     norm ? n : countOf(function.getArgument(0)));
    unsigned chunks = zq::countOf(last);
    unsigned results = resultsOf(write.getValue());
    if (chunks == 0 || results % chunks != 0)
      return refuse(function) << "its chunks do not divide its result";
    for (unsigned chunk = 0; chunk < chunks; ++chunk)
      if (failed(compareChunk(chunk, results / chunks, results)))
        return failure();
    return success();
  }

  [[nodiscard]] ArrayRef<func::FuncOp> copiers() const { return execution.copiers(); }
  [[nodiscard]] ArrayRef<func::FuncOp> multipliers() const { return execution.multipliers(); }

private:
  /// A buffer holds either the whole polynomial, or this chunk of it alone.
  LogicalResult compareChunk(unsigned chunk, unsigned size, unsigned results) {
    SmallVector<unsigned> starts;
    for (BlockArgument buffer : function.getArguments().drop_back()) {
      bool isWhole = countOf(buffer) >= (buffer.getArgNumber() != 0 ? n : norm ? 1 : results);
      if (!isWhole && countOf(buffer) != size)
        return refuse(function) << "a buffer is neither one chunk nor all of them";
      starts.push_back(isWhole ? 0 : chunk * size);
    }
    starts.push_back(chunk);
    return compare(starts, chunk * size, size);
  }

  /// One call must leave `count` results from index `first`, and write no others.
  LogicalResult compare(ArrayRef<unsigned> starts, unsigned first, unsigned count) {
    if (failed(execution.run(starts)))
      return failure();
    if (norm)
      return compareNorm(first, count);
    Value result = function.getArgument(0);
    for (unsigned element = 0; element < countOf(result); ++element) {
      unsigned index = starts.front() + element;
      if (index < first || index >= first + count) {
        if (execution.isWritten(result, element))
          return refuse(function) << "it writes result " << index << ", outside its chunk";
        continue;
      }
      std::optional<Datum> found = execution.element(result, element);
      if (!found)
        return refuse(function) << "it never writes result " << index;
      FailureOr<Residue> wanted = definition.at(write.getValue(), index);
      if (failed(wanted))
        return failure();
      if (found->residue != *wanted)
        return refuse(function) << "result " << index << " differs from its definition: "
                                << residues.difference(found->residue, *wanted, [&](uint32_t atom) {
                                     return inputs.nameOf(atom);
                                   });
      if (!allowed.contains(found->range))
        return refuse(function) << "result " << index << " lies in " << found->range.str()
                                << ", not in " << allowed.str();
    }
    return success();
  }

  LogicalResult compareNorm(unsigned first, unsigned count) {
    std::vector<Residue> wanted;
    for (Value poly : norm.getValues()) {
      for (unsigned index = first; index < first + count; ++index) {
        FailureOr<Residue> value = definition.at(poly, index);
        if (failed(value))
          return failure();
        wanted.push_back(*value);
      }
    }
    auto withoutSigns = [&](std::vector<Residue> values) {
      for (Residue &value : values)
        value = withoutSign(value, residues);
      std::ranges::sort(values, std::less());
      return values;
    };
    Exact term = Exact::Magnitude;
    if (norm.getKind() == ntt::NormKind::Squared || norm.getKind() == ntt::NormKind::Weight)
      term = norm.getKind() == ntt::NormKind::Squared ? Exact::Square : Exact::Flag;
    Exact join = norm.getKind() == ntt::NormKind::Max ? Exact::Larger : Exact::Sum;
    std::optional<Datum> found = execution.element(function.getArgument(0), 0);
    auto terms =
        execution.measures.termsOf(found ? found->measure : nullptr, term, join, wanted.size());
    if (!terms || !allowed.meet({0, kLargestNorm}).contains(found->range) ||
        withoutSigns(std::move(*terms)) != withoutSigns(std::move(wanted)))
      return refuse(function) << "its result is not the norm of values " << first << " to "
                              << first + count - 1 << ", each taken once";
    return success();
  }

  func::FuncOp function;
  ntt::WriteOp write;
  /// Null unless that is what it writes.
  ntt::NormOp norm;
  unsigned n;
  Inputs inputs;
  Residues residues;
  Products products;
  Definition definition;
  Execution execution;
  Range allowed;
};

/// The subroutine leaves in its first argument the very integers of its second.
LogicalResult proveCopier(func::FuncOp function) {
  constexpr int64_t kAnyModulus = 3;
  Inputs inputs(function, 1);
  Residues residues(kAnyModulus, inputs.count());
  Routines routines(kAnyModulus);
  Products products(inputs, residues, 0);
  Execution execution(function, {}, inputs, residues, routines, products);
  if (failed(execution.prepare()) || failed(execution.run({0, 0})))
    return failure();
  if (!execution.copiers().empty())
    return refuse(function) << "it copies through another subroutine";
  for (unsigned index = 0; index < countOf(function.getArgument(0)); ++index) {
    std::optional<Datum> found = execution.element(function.getArgument(0), index);
    if (!found || !found->isInput || found->residue != inputs.at(function.getArgument(1), 0, index))
      return refuse(function) << "it does not copy element " << index;
  }
  return success();
}

/// The subroutine multiplies by a Toeplitz matrix modulo q, if those do that it calls.
LogicalResult proveMultiplier(func::FuncOp function, int64_t q, Routines &routines) {
  const unsigned size = countOf(function.getArgument(0));
  Inputs inputs(function, size);
  Residues residues(q, Products::atomsFor(inputs));
  Products products(inputs, residues, 0);
  Execution execution(function, {}, inputs, residues, routines, products);
  execution.expands = execution.argumentsAreApart = true;
  if (failed(execution.prepare()) || failed(execution.run({0, 0, 0})))
    return failure();
  auto valuesOf = [&](unsigned number) {
    Value buffer = function.getArgument(number);
    return llvm::map_to_vector(llvm::seq(countOf(buffer)),
                               [&](unsigned index) { return inputs.at(buffer, 0, index); });
  };
  for (auto [row, wanted] : llvm::enumerate(execution.toeplitz(valuesOf(1), valuesOf(2)))) {
    std::optional<Datum> found =
        execution.element(function.getArgument(0), static_cast<int64_t>(row));
    if (!found || found->residue != wanted || !resultRange(function).contains(found->range))
      return refuse(function) << "result " << row
                              << " is not that row of its matrix times its vector";
  }
  if (!execution.copiers().empty())
    return refuse(function) << "it copies through another subroutine";
  for (func::FuncOp callee : execution.multipliers()) {
    if (countOf(callee.getArgument(0)) >= size)
      return refuse(function) << "it calls a product that is no smaller";
    if (failed(proveMultiplier(callee, q, routines)))
      return failure();
  }
  return success();
}

/// `proveCalls` has dealt with these calls, and lowering has no reason to touch them.
LogicalResult checkSameCalls(func::FuncOp before, func::FuncOp after) {
  bool onlyCalls = llvm::all_of(
      after.getOps(), llvm::IsaPred<zq::ScratchOp, zq::ElementOp, func::CallOp, func::ReturnOp>);
  if (!onlyCalls || !OperationEquivalence::isRegionEquivalentTo(
                        &before.getBody(), &after.getBody(), OperationEquivalence::IgnoreLocations))
    return refuse(after) << "it is neither one kernel nor the calls that it was";
  // The last call that writes each buffer of the result.
  std::map<unsigned, func::CallOp> writers;
  for (auto call : after.getOps<func::CallOp>()) {
    Value target = call.getNumOperands() == 0 ? Value() : call.getOperand(0);
    auto element = target ? target.getDefiningOp<zq::ElementOp>() : nullptr;
    if ((element ? Value(element.getArray()) : target) == after.getArgument(0))
      writers[element ? element.getNumber() : 0] = call;
  }
  for (func::CallOp call : llvm::make_second_range(writers)) {
    Range left = resultRange(
        SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(after, call.getCalleeAttr()));
    if (!resultRange(after).contains(left))
      return refuse(after) << "its result lies in " << left.str() << ", not in "
                           << resultRange(after).str();
  }
  return success();
}

} // namespace

LogicalResult proveKernels(ModuleOp module) {
  std::map<int64_t, Routines> routines;
  DenseSet<Operation *> copiers;
  return compareWithRemembered(
      module, [&](func::FuncOp before, func::FuncOp after) -> LogicalResult {
        // Only a kernel can reach a new subroutine, which is then proven with it.
        if (!before)
          return after.isPrivate() ? success() : refuse(after) << "it has no definition";
        if (failed(checkSameArguments(before, after)))
          return failure();
        auto writes = llvm::to_vector(before.getOps<ntt::WriteOp>());
        if (writes.empty())
          return checkSameCalls(before, after);
        ntt::WriteOp write = writes.front();
        auto isDefined = [](Operation &op) {
          return isa_and_present<ntt::NttDialect>(op.getDialect());
        };
        if (write->getNextNode() != before.front().getTerminator() ||
            write.getBuffer() != before.getArgument(0) ||
            write.getBuffer().getType().getTimes() != 1 ||
            !llvm::all_of(before.front().without_terminator(), isDefined))
          return refuse(after)
                 << "its definition must end with the one write of its first argument";
        int64_t q = write.getValue().getType().getRing().getQ();
        Routines &known = routines.try_emplace(q, q).first->second;
        KernelProof proof(before, after, write, known);
        auto multiplies = [&](func::FuncOp callee) {
          return succeeded(proveMultiplier(callee, q, known));
        };
        return success(succeeded(proof.run()) && llvm::all_of(proof.multipliers(), multiplies) &&
                       llvm::all_of(proof.copiers(), [&](func::FuncOp copier) {
                         return !copiers.insert(copier).second || succeeded(proveCopier(copier));
                       }));
      });
}

} // namespace nttc::proof
