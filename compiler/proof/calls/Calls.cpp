// From a function's expression to its calls of kernels: both must give the same normal form.
#include "compiler/proof/Proofs.h"
#include "compiler/proof/Remembered.h"
#include "compiler/proof/calls/Evaluation.h"

using namespace mlir;

namespace nttc::proof {

LogicalResult proveCalls(ModuleOp module) {
  Rings rings;
  return compareWithRemembered(
      module, [&](func::FuncOp before, func::FuncOp after) -> LogicalResult {
        // A new kernel means what its callers need it to.
        if (!before)
          return after.isPrivate() ? success() : refuse(after) << "it has no definition";
        if (failed(checkSameArguments(before, after)))
          return failure();
        FailureOr<Row> wanted = Evaluation(before, rings).run();
        FailureOr<Row> found = failed(wanted) ? wanted : Evaluation(after, rings).run();
        return failed(found) ? failure() : compareResults(after, *found, *wanted, rings);
      });
}

} // namespace nttc::proof
