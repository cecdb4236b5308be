// Runs the passes over a spec. Kernels.cpp decides which runs are needed.
#pragma once

#include "compiler/ntt/Import.h"
#include "compiler/pipeline/Kernels.h"
#include "compiler/pipeline/Pipelines.h"

namespace nttc {

/// One way to turn a spec's functions into kernels, whose plans are then still open.
struct Method {
  /// Whether primes and the shapes of products are chosen for size, and not for speed.
  bool isSmall = false;
  /// Whether products and automorphisms keep to transforms, and to the ring's own if it has one,
  /// which others share.
  bool keepsTransforms = false;
  Cut cut;
  /// Whether wipes are unrolled and look-up tables padded, which saves a few cycles.
  bool isRoomy = false;

  auto operator<=>(const Method &) const = default;
};

constexpr Method kFavourite{.cut = {.shapesProducts = true}, .isRoomy = true};

/// The application keeps half of the flash, and the RAM for a function's result and one argument.
tuner::Limits defaultLimits(const Spec &spec, const KernelRequest &request);

/// Whether quick trials show that the favourite is within all limits, with room for their error.
bool surelyFits(const tuner::Cost &quickCost, const Spec &spec, const KernelRequest &request);

/// The kernels of one method.
struct Draft {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  tuner::Tuner tuner;
};

struct Outcome {
  Kernels kernels;
  /// With the runtime's.
  tuner::Cost cost;
  bool needsFarTables = false;
};

/// A step that fails gives nothing. If only the registers were too few, other methods may still
/// work. After any other failure all steps fail.
class Compilation {
public:
  Compilation(const Spec &spec, llvm::ArrayRef<KernelRequest> variants);

  /// Methods that give the same kernels give the same draft.
  Draft *draft(size_t variant, const Method &method);

  /// These are the questions of `tuner::Tuner`.
  std::optional<tuner::Tuning> favourite(size_t variant, Draft &draft);
  std::optional<tuner::Tuning> within(size_t variant, Draft &draft, const tuner::Limits &limits,
                                      int64_t favouriteCycles);
  std::optional<tuner::Cost> quickCost(size_t variant, Draft &draft);
  std::optional<tuner::Cost> overhead(size_t variant, Draft &draft);
  std::optional<int64_t> leastCycles(size_t variant, Draft &draft, const tuner::Limits &limits);
  std::optional<int64_t> leastFlash(size_t variant, Draft &draft);
  bool searchShallower(size_t variant, Draft &draft, int64_t stack);

  /// Lowers and proves a draft. Without a tuning, each kernel takes its favourite plan.
  std::optional<Outcome> build(size_t variant, Draft &draft, const tuner::Tuning *tuning);

  // The steps of `build` that other targets take too.
  bool attempt(mlir::ModuleOp module, llvm::function_ref<mlir::LogicalResult()> step);
  /// Gives each kernel that has no plan its favourite.
  bool tuneUnplanned(mlir::ModuleOp module);
  /// Runs passes, and prints the module to `text`.
  bool runStage(mlir::ModuleOp module, llvm::function_ref<void(mlir::OpPassManager &)> add,
                std::string &text);
  [[nodiscard]] std::map<std::string, unsigned> preparedBytesOf(mlir::ModuleOp module) const;
  /// Adds the name, strategy, primes and bounds of a function whose ranges are proven.
  [[nodiscard]] KernelReport withProvenFacts(KernelReport report,
                                             mlir::func::FuncOp function) const;
  /// Before the first draft.
  void makePortable() { isPortable = true; }
  mlir::MLIRContext &mlirContext() { return context; }

  [[nodiscard]] bool hasFailed() const { return isFatal; }
  /// Why the last step that failed did.
  [[nodiscard]] llvm::Error error() const;

private:
  using Wanted = std::optional<std::set<std::string>>;

  /// What `question` gives for the draft's tuner and the variant's runtime.
  template <typename Answer>
  std::optional<Answer> ask(size_t variant, Draft &draft, auto question, auto... arguments);
  mlir::OwningOpRef<mlir::ModuleOp> import(const KernelRequest &request,
                                           const ntt::ImportOptions &options);
  mlir::OwningOpRef<mlir::ModuleOp> lift(const KernelRequest &request, const Method &method);
  void setGoal(mlir::ModuleOp module, bool isSmall);
  bool runPasses(mlir::ModuleOp module, llvm::function_ref<void(mlir::OpPassManager &)> add);
  [[nodiscard]] tuner::Runtime runtimeOf(size_t variant, mlir::ModuleOp module) const;
  [[nodiscard]] Outcome summarise(size_t variant, mlir::ModuleOp module, Kernels kernels) const;
  /// Null for the ring's own kernels.
  [[nodiscard]] const Function *sourceOf(mlir::func::FuncOp function) const;
  [[nodiscard]] std::string bareName(mlir::func::FuncOp function) const;

  const Spec &spec;
  llvm::ArrayRef<KernelRequest> variants;
  tuner::Limits defaults;
  bool isPortable = false;
  mlir::MLIRContext context;
  std::shared_ptr<tuner::Benches> benches = std::make_shared<tuner::Benches>();
  std::map<std::tuple<Wanted, bool, bool>, mlir::OwningOpRef<mlir::ModuleOp>> lifted;
  std::map<std::pair<Wanted, Method>, Draft *> draftsByMethod;
  std::map<std::string, std::unique_ptr<Draft>> draftsByText;

  /// The first diagnostic of the last step that had one.
  Place place;
  std::string problem;
  bool awaitsProblem = true;
  /// If the spec is at fault.
  std::string remedy;
  bool isFatal = false;
};

} // namespace nttc
