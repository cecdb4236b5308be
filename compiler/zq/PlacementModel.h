// A function's modular ops as a list that can be costed thousands of times a second.
#pragma once

#include "compiler/zq/Passes.h"

namespace nttc::zq {

/// What is done to a value before its first use, though nothing demands it yet.
struct Choice {
  static constexpr uint8_t kCentre = 5;

  bool reduces = false;
  /// How many times q is added afterwards; `kCentre` moves the range to the middle of its bytes.
  uint8_t raises = 0;

  bool operator==(const Choice &) const = default;
};

/// A new representative of a value, which `before` and all later ops use.
struct Edit {
  enum class Kind : uint8_t { Bias, Reduce, ReduceProduct, Bound };
  Kind kind;
  mlir::Operation *before;
  mlir::Operation *value;
  /// The value's bounds until now. `Bound` changes nothing, and only reports them.
  Interval range;
  /// The amount of a bias, or the limit of a reduction.
  Int amount;
};

class PlacementModel {
public:
  static mlir::FailureOr<PlacementModel> build(mlir::func::FuncOp function, Toolkit toolkit);

  /// The number of choices, and for each how often its values are computed.
  [[nodiscard]] llvm::ArrayRef<uint64_t> weights() const { return choiceWeights; }

  /// About the cycles with these choices. Whatever else is needed is added as late as possible, so
  /// every set of choices gives a correct program.
  uint64_t cost(llvm::ArrayRef<Choice> choices, std::vector<Edit> *edits = nullptr);

private:
  enum class Kind : uint8_t { Fixed, Load, Store, Add, Sub, Mul, Twiddle, Divide, Reduce };
  static constexpr unsigned kNone = ~0U;

  struct Node {
    Kind kind = Kind::Fixed;
    mlir::Operation *op = nullptr;
    unsigned lhs = kNone;
    unsigned rhs = kNone;
    unsigned choice = kNone;
    /// The stage of an access, or the bytes of a division.
    unsigned stage = 0;
    uint64_t weight = 1;
    /// The bounds of a fixed value, or what a store or a reduction allows.
    Interval range;
    mlir::DenseI64ArrayAttr twiddles;
  };
  struct State {
    Interval range;
    /// A sum of products, which may grow as wide as it needs until it is reduced once.
    bool isProduct = false;
    bool isUsed = false;
  };

  explicit PlacementModel(Toolkit toolkit) : toolkit(toolkit), q(toolkit.recipes.q) {}
  mlir::LogicalResult add(mlir::Block &block, uint64_t weight);
  mlir::LogicalResult add(mlir::Operation *op, uint64_t weight);
  void offerChoice(Node &node);
  unsigned stageNumber(int64_t stage);

  void step(unsigned index);
  void stepSum(const Node &node, State &state);
  void use(unsigned value);
  void record(Edit::Kind kind, unsigned value, Int amount, unsigned cycles);
  void bias(unsigned value, Int amount);
  void reduce(unsigned value, Int max);
  void bringInto(unsigned value, Int max);
  [[nodiscard]] bool fitsWithBias(Interval range, Int max) const;

  Toolkit toolkit;
  int64_t q;
  std::vector<Node> nodes;
  std::vector<uint64_t> choiceWeights;
  llvm::DenseMap<mlir::Value, unsigned> nodeOf;
  llvm::DenseMap<mlir::Attribute, unsigned> choiceOfRole;
  llvm::DenseMap<int64_t, unsigned> stageNumbers;
  std::vector<std::optional<Interval>> entryBounds;

  // The state of one run of `cost`.
  llvm::ArrayRef<Choice> chosen;
  std::vector<Edit> *log = nullptr;
  std::vector<State> states;
  std::vector<std::optional<Interval>> stages;
  const Node *current = nullptr;
  uint64_t total = 0;
};

} // namespace nttc::zq
