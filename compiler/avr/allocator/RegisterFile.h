// What each register and the stack hold during allocation, and the moves made so far.
#pragma once

#include "compiler/avr/allocator/Program.h"

#include <bit>

namespace nttc::avr {

struct Move {
  enum class Kind : uint8_t { Mov, Movw, Ldi, Push, Pop };
  Kind kind = Kind::Mov;
  uint8_t to = 0;
  /// A register, or the constant of an `ldi`.
  uint8_t from = 0;
  /// It goes before this step.
  int position = 0;
};

using Layout = std::array<ByteId, kRegisterCount>;

constexpr Layout emptyLayout() {
  Layout layout{};
  layout.fill(kNoByte);
  return layout;
}

/// Calls `visit` with each register of a set, the lowest first.
template <typename Visit>
void forEachRegister(RegisterSet set, const Visit &visit) {
  for (; set != 0; set &= set - 1)
    visit(static_cast<unsigned>(std::countr_zero(set)));
}

class RegisterFile {
public:
  struct Contents {
    Layout registers = emptyLayout();
    llvm::SmallVector<ByteId> stack;
    RegisterSet everWritten = 0;
  };

  explicit RegisterFile(size_t byteCount) : places(byteCount) {}

  /// Starts again from earlier contents, with no moves made.
  void restore(const Contents &earlier);

  [[nodiscard]] const Contents &contents() const { return now; }
  [[nodiscard]] ByteId operator[](unsigned reg) const { return now.registers[reg]; }
  [[nodiscard]] RegisterSet placesOf(ByteId byte) const { return places[byte]; }
  [[nodiscard]] RegisterSet emptyRegisters() const { return empty; }
  [[nodiscard]] RegisterSet constantRegisters() const { return constants; }
  /// Whether overwriting `reg` would lose a byte that cannot be loaded again.
  [[nodiscard]] bool holdsLastCopy(unsigned reg) const {
    return (*this)[reg] >= kConstantCount && places[(*this)[reg]] == only(reg);
  }

  void beginStep(int step) { position = step; }
  void noteRead(unsigned reg) { touchedAt[reg] = ++clock; }
  /// Records that the current step writes `reg`.
  void write(unsigned reg, ByteId byte);
  /// Changes what `reg` is taken to hold, with no instruction.
  void rename(unsigned reg, ByteId byte);
  void forget(ByteId byte);

  /// Whether this copy can join an earlier `mov` as a `movw`, and so costs nothing.
  [[nodiscard]] bool canFuse(unsigned to, unsigned from) const;
  /// Control flow joins or leaves here, so no later copy may join an earlier one.
  void stopFusing() { lastMoveInto.fill({}); }

  void copy(unsigned to, unsigned from);
  /// May overwrite one of `scratch` too.
  void loadConstant(unsigned to, ByteId constant, RegisterSet scratch);
  /// The byte leaves the registers.
  void push(ByteId byte);
  void pop(unsigned to);

  std::vector<Move> moves;

private:
  struct Fusable {
    int move = -1;
    uint64_t time = 0;
  };

  void emit(Move::Kind kind, unsigned to, unsigned from);

  Contents now;
  std::vector<RegisterSet> places;
  RegisterSet empty = kAny;
  RegisterSet constants = 0;
  int position = 0;
  uint64_t clock = 0;
  std::array<uint64_t, kRegisterCount> touchedAt{};
  std::array<uint64_t, kRegisterCount> writtenAt{};
  std::array<Fusable, kRegisterCount> lastMoveInto{};
};

} // namespace nttc::avr
