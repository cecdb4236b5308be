// One run of the passes over a spec. Kernels.cpp decides which runs are needed.
#pragma once

#include "compiler/ntt/Passes.h"
#include "compiler/pipeline/Kernels.h"
#include "compiler/tuner/Tune.h"

namespace nttc {

struct RunSettings {
  ntt::Fusion fusion;
  /// The budget in force, for the kernels and a runtime together.
  std::optional<unsigned> flashBudget;
  bool far = false;
};

struct Outcome {
  Kernels kernels;
  size_t tableBytes = 0;
  /// With the runtime's.
  unsigned flashBytes = 0;
  unsigned stackBytes = 0;
  /// Of all public kernels, each called once.
  uint64_t cycles = 0;
};

class Compilation {
public:
  Compilation(const Spec &spec, const KernelRequest &request);

  /// The text of the kernels that `fusion` gives, to tell whether it is worth a run.
  std::string fusedText(ntt::Fusion fusion);

  /// Nothing if a kernel does not fit the registers. An error is a fault of the compiler.
  llvm::Expected<std::optional<Outcome>> run(const RunSettings &settings);

  /// Why the last run gave nothing.
  [[nodiscard]] llvm::Error outOfRegisters() const;

private:
  mlir::OwningOpRef<mlir::ModuleOp> import(const RunSettings &settings);
  /// The import after `ntt-lift`, whose counts one run leaves to the next. Null after an error.
  mlir::OwningOpRef<mlir::ModuleOp> importLifted(const RunSettings &settings);
  mlir::LogicalResult lower(mlir::ModuleOp module, const RunSettings &settings, bool isCareful,
                            Kernels &kernels);
  [[nodiscard]] Outcome summarise(mlir::ModuleOp module, Kernels kernels) const;
  [[nodiscard]] std::string bareName(mlir::func::FuncOp function) const;

  const Spec &spec;
  const KernelRequest &request;
  mlir::MLIRContext context;
  std::shared_ptr<tuner::Benches> benches = std::make_shared<tuner::Benches>();
  /// By flash budget, and by whether tables are far.
  std::map<std::pair<std::optional<unsigned>, bool>, mlir::OwningOpRef<mlir::ModuleOp>> lifted;
  /// The first diagnostic of the last run.
  Place place;
  std::string problem;
  /// If the spec is at fault.
  std::string remedy;
};

} // namespace nttc
