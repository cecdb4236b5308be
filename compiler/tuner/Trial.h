// Counting a plan by compiling it.
#pragma once

#include "compiler/lowering/Target.h"
#include "compiler/ntt/Plan.h"
#include "compiler/tuner/Choose.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>
#include <mutex>

namespace nttc::tuner {

enum class Depth : uint8_t {
  Sweep, ///< One sweep of a transform, or a pointwise loop, without a wipe.
  Quick, ///< The whole kernel, with short searches for its reductions and registers.
  Final, ///< The whole kernel, with the long searches.
};

/// The flash of each table and subroutine, which kernels may share, by a hash of what it is.
using Pieces = std::map<uint64_t, int64_t>;
int64_t flashOf(const Pieces &shared);

/// A plan that compiles, with its exact figures.
struct Trial {
  ntt::Plan plan;
  int64_t cycles = 0;
  /// Without the look-up tables.
  int64_t flash = 0;
  int64_t lookupFlash = 0;
  int64_t stack = 0;
  Depth depth = Depth::Quick;
  Pieces shared;
  lowering::Frame frame;

  [[nodiscard]] int64_t allFlash() const { return flash + lookupFlash; }
  [[nodiscard]] Cost cost() const { return {cycles, allFlash(), stack}; }
};

/// The sweeps that do not read a transform's input. They are the same in all transforms of one
/// basis.
class SharedSweeps {
public:
  /// Calls `count` only for a new `key`. Other threads with that key wait for it.
  std::optional<Trial> find(const std::string &key,
                            llvm::function_ref<std::optional<Trial>()> count);

private:
  std::mutex mutex;
  std::map<std::string, std::pair<std::once_flag, std::optional<Trial>>> sweeps;
};

/// Compiles the plans of one kernel, each once.
class Bench {
public:
  explicit Bench(ntt::Kernel kernel, SharedSweeps *shared = nullptr);

  /// Nothing if the plan does not fit the registers. Any other failure is a fault of the compiler:
  /// it is reported as a diagnostic, and ends all trials.
  std::optional<Trial> run(const ntt::Plan &plan, Depth depth);
  [[nodiscard]] bool hasFaulted() const { return faulted; }

  /// A copy, which outlives its module.
  ntt::Kernel kernel;

private:
  struct Record {
    ntt::Plan plan;
    Depth depth;
    std::optional<Trial> trial;
  };

  std::optional<Trial> compile(const ntt::Plan &plan, Depth depth);

  mlir::OwningOpRef<mlir::ModuleOp> home;
  SharedSweeps *shared;
  std::vector<Record> records;
  bool faulted = false;
};

/// The trials so far. Kernels that are alike share them, across modules too.
struct Benches {
  std::map<std::string, std::unique_ptr<Bench>> byText;
  SharedSweeps sweeps;
};

Bench &benchFor(ntt::Kernel kernel, Benches &benches);

/// Tells the steps that lower it how long to search.
void setDepth(mlir::func::FuncOp function, Depth depth);

/// Adds the kernel to `module`, as the zq ops of this plan.
mlir::func::FuncOp lowerCopy(mlir::ModuleOp module, ntt::Kernel kernel, const ntt::Plan &plan,
                             Depth depth);

/// An empty module with the attributes of the one around `function`.
mlir::OwningOpRef<mlir::ModuleOp> moduleLike(mlir::func::FuncOp function);

/// The cycles of one multiplication by a twiddle in registers, with its reduction, as `kernel` does
/// it. Zero if it cannot be counted.
unsigned countMultiplication(mlir::func::FuncOp kernel);

} // namespace nttc::tuner
