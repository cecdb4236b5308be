// A model of the XMEGA's AES unit, for encryption.
#pragma once

#include <array>
#include <cstdint>

namespace nttc::sim {

/// Any use for which the real unit would raise its error flag is a `Fault`.
class AesUnit {
public:
  static constexpr unsigned kControl = 0xc0;
  static constexpr unsigned kStatus = 0xc1;
  static constexpr unsigned kState = 0xc2;
  static constexpr unsigned kKey = 0xc3;
  static constexpr uint8_t kReset = 0x20;
  static constexpr uint64_t kLatency = 375;

  using Block = std::array<uint8_t, 16>;

  /// In place of block number `failingBlock`, counted from 1, the unit raises its error flag, and
  /// does nothing more until it is reset.
  explicit AesUnit(unsigned failingBlock = 0) : failingBlock(failingBlock) {}

  [[nodiscard]] unsigned deliveredBlocks() const { return delivered; }

  static bool holds(unsigned address) { return address >= kControl && address <= kKey; }

  uint8_t read(unsigned address, uint64_t cycle);
  void write(unsigned address, uint8_t value, uint64_t cycle);

private:
  /// Sixteen bytes behind one register.
  struct Memory {
    Block bytes{};
    unsigned readIndex = 0;
    unsigned writeIndex = 0;
    bool loaded = false;
  };

  void advanceTo(uint64_t cycle);
  void requireIdle() const;
  void rewind();
  void reset();
  uint8_t readStatus();
  void writeControl(uint8_t value, uint64_t cycle);
  void start(uint64_t cycle);

  Memory state;
  Memory key;
  uint8_t control = 0;
  bool running = false;
  bool ready = false;
  uint64_t finishCycle = 0;
  unsigned failingBlock;
  unsigned delivered = 0;
  /// Whether the latest block is among `delivered`.
  bool counted = false;
  bool failed = false;
};

} // namespace nttc::sim
