// The AVR parts that nttc compiles for.
#pragma once

#include "compiler/target/Part.h"

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>

namespace nttc::avr {

constexpr llvm::StringRef kDefaultPart = "atmega1284p";

/// Cores that differ in their instruction timing, named as in the instruction set manual.
enum class CoreFamily : uint8_t { AVRe, AVRxm, AVRxt };

struct Device {
  llvm::StringRef name;
  CoreFamily family = CoreFamily::AVRe;
  unsigned flashBytes = 0;
  /// The address of the first byte of flash.
  unsigned flashStart = 0;
  unsigned ramBytes = 0;
  unsigned ramStart = 0;
  unsigned pcBytes = 2;
  bool hasMultiplier = true;
  /// `call` and `jmp`, which parts with at most 8 KB of flash lack.
  bool hasLongCalls = true;
  bool hasElpm = false;
  bool hasAesUnit = false;

  [[nodiscard]] Part part() const;
};

llvm::ArrayRef<Device> allDevices();

/// Null for a name that the table lacks.
const Device *findDevice(llvm::StringRef name);

} // namespace nttc::avr
