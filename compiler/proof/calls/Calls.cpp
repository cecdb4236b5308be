// From a function's expression to its calls of kernels: both must give the same normal form.
#include "compiler/proof/Proofs.h"
#include "compiler/proof/Remembered.h"
#include "compiler/proof/calls/Evaluation.h"
#include "compiler/proof/calls/Factors.h"

using namespace mlir;

namespace nttc::proof {
namespace {

Row inForm(const Row &factors, ntt::StoredFactor form, Rings &rings) {
  Row row;
  for (const Contents &factor : factors)
    for (unsigned number = 0; number < form.buffers; ++number)
      row.emplace_back(factor).element = storedOf(factor.element, form, number, factor.type, rings);
  return row;
}

} // namespace

LogicalResult proveCalls(ModuleOp module) {
  Rings rings;
  return compareWithRemembered(
      module, [&](func::FuncOp before, func::FuncOp after) -> LogicalResult {
        // A new kernel means what its callers need it to.
        if (!before)
          return after.isPrivate() ? success() : refuse(after) << "it has no definition";
        if (failed(checkFactors(before, after)))
          return failure();
        FailureOr<Row> wanted = Evaluation(before, rings).run();
        FailureOr<Row> found = failed(wanted) ? wanted : Evaluation(after, rings).run();
        if (failed(found))
          return failure();
        if (auto form = ntt::StoredFactor::of(after, 0); form != ntt::StoredFactor::of(before, 0))
          wanted = inForm(*wanted, form, rings);
        return compareResults(after, *found, *wanted, rings);
      });
}

} // namespace nttc::proof
