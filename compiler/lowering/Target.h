// All that the chooser, the tuner, lifting and the ntt passes know of a machine.
#pragma once

#include "compiler/lowering/Steps.h"
#include "compiler/target/Part.h"
#include "compiler/target/Report.h"

namespace nttc {
struct Spec;
} // namespace nttc

namespace nttc::lowering {

/// On a module that becomes portable C: its RAM has no limit, and no address may be secret.
constexpr llvm::StringLiteral kPortableAttr = "nttc.portable";

/// What the searches assume before they have compiled anything. Every choice is then counted.
struct Estimates {
  Prices prices;
  /// The bytes of registers that are free for values and twiddles.
  unsigned dataBytes;
  /// The buffers that one kernel can walk at a time.
  unsigned pointers;
  /// The flash that saves and restores registers, which a whole transform does only once.
  int64_t prologueBytes;
  /// The flash of the transforms and the product modulo one prime, for each byte of a word: of
  /// their code, and of their tables for each coefficient.
  int64_t transformCodeBytes;
  int64_t transformTableBytes;

  /// Cycles for each coefficient: to centre it, to pad it, to fold it, and for one digit of the
  /// remainder theorem.
  int64_t centreCycles;
  int64_t padCycles;
  int64_t foldCycles;
  int64_t digitCycles;
  /// Sixteenths of a cycle for each coefficient: in one layer of a transform, and in a product of
  /// blocks, whose reductions cost as much as `layer`.
  int64_t (*layer)(int64_t prime);
  int64_t (*product)(int64_t prime, int64_t block, int64_t layer);

  /// Products without a transform: the bytes of registers for their rows, the cycles of a call and
  /// of a product of two bytes, and those for each byte of reducing a sum of products or of two
  /// residues.
  int64_t rowBytes;
  int64_t callCycles;
  int64_t multiplyCycles;
  int64_t longReductionCycles;
  int64_t shortReductionCycles;
};

/// Constants in flash. Equal tables of a module become one.
struct Table {
  llvm::ArrayRef<uint8_t> bytes;
  /// Whether it belongs to a strategy, and not to a sweep.
  bool isLookup = false;
};

/// All of a kernel that changes the code of its caller.
struct Frame {
  /// A bit for each.
  unsigned savedRegisters = 0;
  /// The rest of its stack, with what it calls.
  unsigned bytes = 0;

  auto operator<=>(const Frame &) const = default;
};

/// The code of a lowered module.
struct Listing {
  std::string assembly;
  unsigned flashBytes = 0;
  bool hasFarTables = false;
  /// Whether its tables are near, and too large for that.
  bool needsFarTables = false;
};

class Target {
public:
  virtual ~Target() = default;

  /// From exact zq ops to instructions, and from those to code that can be printed.
  [[nodiscard]] virtual llvm::ArrayRef<Step> selectionSteps() const = 0;
  [[nodiscard]] virtual llvm::ArrayRef<Step> backendSteps() const = 0;

  /// Tells those steps the spec's part and tables, and the names of the functions that wipe.
  virtual void configure(mlir::ModuleOp module, const Spec &spec,
                         llvm::ArrayRef<mlir::Attribute> wiping) const = 0;
  /// Tells them whether flash is plentiful, so that they may unroll and pad to save a few cycles.
  virtual void setRoomy(mlir::ModuleOp module, const Spec &spec, bool isRoomy) const = 0;

  [[nodiscard]] virtual const Estimates &estimates() const = 0;
  [[nodiscard]] virtual Part defaultPart() const = 0;
  /// Nothing if the module names a part that does not exist.
  [[nodiscard]] virtual std::optional<Part> partOf(mlir::ModuleOp module) const = 0;
  /// What tells the code of a function, or any in a module, from that of another with its text.
  [[nodiscard]] virtual std::string settingsOf(mlir::Operation *op) const = 0;

  /// The exact figures of a lowered function, with all that it calls.
  [[nodiscard]] virtual KernelReport measure(mlir::func::FuncOp function) const = 0;
  [[nodiscard]] virtual Frame frameOf(mlir::func::FuncOp function) const = 0;
  /// Lets an empty function that is not yet lowered stand in for a kernel.
  virtual void giveFrame(mlir::func::FuncOp empty, Frame frame) const = 0;
  /// Of one lowered function or table.
  [[nodiscard]] virtual unsigned flashOf(mlir::Operation *symbol) const = 0;
  [[nodiscard]] virtual std::optional<Table> asTable(mlir::Operation *symbol) const = 0;
  [[nodiscard]] virtual Listing list(mlir::ModuleOp module) const = 0;
};

const Target &avrTarget();

/// The target of the module around `op`. The AVR is the only one so far.
inline const Target &targetOf(mlir::Operation * /*op*/) { return avrTarget(); }

} // namespace nttc::lowering
