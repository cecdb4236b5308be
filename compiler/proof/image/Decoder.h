// Machine code, decoded by the bit patterns of the AVR Instruction Set Manual.
#pragma once

#include "compiler/proof/image/Image.h"

#include "llvm/ADT/StringRef.h"

namespace nttc::proof::image {

// clang-format off
enum class Opcode : uint8_t {
  Add, Adc, Sub, Sbc, Cp, Cpc, And, Or, Eor, Mov, Movw, Adiw, Sbiw, Mul, Muls, Mulsu,
  Com, Neg, Swap, Inc, Dec, Asr, Lsr, Ror,
  Load, Store, Lpm, Elpm, Push, Pop, In, Out,
  Rjmp, Rcall, Jmp, Call, Ret, BranchIfSet, BranchIfClear, Cli,
};
// clang-format on

struct Instruction {
  Opcode opcode = Opcode::Ret;
  llvm::StringRef mnemonic;
  unsigned bytes = 2;
  /// The register that is written, or stored.
  unsigned first = 0;
  /// The other register, or a branch's bit of SREG. None where `constant` takes its place, so
  /// that `subi` is `sub` and `ldi` is `mov`.
  std::optional<unsigned> second;
  /// An immediate, a displacement, an I/O address, or a jump's distance or target in words.
  int constant = 0;
  /// The low register of X, Y or Z, which `step` moves: by 1 afterwards, or by -1 beforehand.
  unsigned pointer = 0;
  int step = 0;
};

/// Empty outside the image, and for an instruction that the part lacks or that kernels never use.
std::optional<Instruction> decode(const Image &image, uint32_t address);

} // namespace nttc::proof::image
