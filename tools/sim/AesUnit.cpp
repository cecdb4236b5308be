#include "tools/sim/AesUnit.h"

#include "tools/sim/Part.h"

#include <bit>

namespace nttc::sim {
namespace {

constexpr uint8_t kStart = 0x80;
constexpr uint8_t kAutoStart = 0x40;
constexpr uint8_t kDecrypt = 0x10;
constexpr uint8_t kXorLoad = 0x04;
constexpr uint8_t kReady = 0x01;
constexpr uint8_t kError = 0x80;

constexpr uint8_t timesX(uint8_t value) { return (value << 1) ^ ((value >> 7) * 0x1b); }

constexpr std::array<uint8_t, 256> kSbox = [] {
  // x + 1 generates the field's units, so the inverse of its i-th power is its (255 - i)-th.
  std::array<uint8_t, 256> powers{1};
  for (unsigned i = 1; i < 256; ++i)
    powers[i] = powers[i - 1] ^ timesX(powers[i - 1]);
  std::array<uint8_t, 256> box{0x63};
  for (unsigned i = 0; i < 255; ++i) {
    box[powers[i]] = 0x63;
    for (int turn = 0; turn < 5; ++turn)
      box[powers[i]] ^= std::rotl(powers[255 - i], turn);
  }
  return box;
}();

/// Leaves the last round key in `key`, as the unit does.
void encrypt(AesUnit::Block &state, AesUnit::Block &key) {
  uint8_t roundConstant = 1;
  for (unsigned round = 1; round <= 10; ++round) {
    AesUnit::Block shifted;
    for (unsigned i = 0; i < 16; ++i) {
      unsigned from = (i + (4 * (i % 4))) % 16;
      shifted[i] = kSbox[state[from] ^ key[from]];
    }
    for (unsigned i = 0; i < 16; ++i) {
      auto below = [&](unsigned rows) { return shifted[(i & 12) | ((i + rows) & 3)]; };
      state[i] =
          round == 10 ? below(0) : timesX(below(0) ^ below(1)) ^ below(1) ^ below(2) ^ below(3);
    }
    key[0] ^= roundConstant;
    roundConstant = timesX(roundConstant);
    for (unsigned i = 0; i < 16; ++i)
      key[i] ^= i < 4 ? kSbox[key[12 + ((i + 1) % 4)]] : key[i - 4];
  }
  for (unsigned i = 0; i < 16; ++i)
    state[i] ^= key[i];
}

} // namespace

void AesUnit::advanceTo(uint64_t cycle) {
  if (!running || cycle < finishCycle)
    return;
  encrypt(state.bytes, key.bytes);
  running = false;
  ready = true;
}

void AesUnit::requireIdle() const {
  if (running)
    throw Fault("the AES unit is accessed while it runs");
}

void AesUnit::rewind() { state.readIndex = state.writeIndex = key.readIndex = key.writeIndex = 0; }

void AesUnit::start(uint64_t cycle) {
  if (!state.loaded || !key.loaded)
    throw Fault("the AES unit is started without a whole new state and key");
  state.loaded = key.loaded = ready = counted = false;
  running = true;
  finishCycle = cycle + kLatency;
}

void AesUnit::reset() {
  state = key = {};
  control = 0;
  running = ready = failed = false;
}

uint8_t AesUnit::readStatus() {
  if (ready && !counted) {
    counted = true;
    failed = ++delivered == failingBlock;
  }
  if (failed)
    return kError;
  return ready ? kReady : 0;
}

uint8_t AesUnit::read(unsigned address, uint64_t cycle) {
  advanceTo(cycle);
  if (address == kStatus)
    return readStatus();
  if (failed)
    return 0;
  requireIdle();
  if (address == kControl) {
    rewind();
    return control;
  }
  if (address == kState)
    ready = false;
  Memory &memory = address == kState ? state : key;
  return memory.bytes[memory.readIndex++ % 16];
}

void AesUnit::writeControl(uint8_t value, uint64_t cycle) {
  requireIdle();
  if ((value & kDecrypt) != 0)
    throw Fault("the model of the AES unit does not decrypt");
  rewind();
  control = value & ~kStart;
  if ((value & kStart) != 0)
    start(cycle);
}

void AesUnit::write(unsigned address, uint8_t value, uint64_t cycle) {
  advanceTo(cycle);
  if (address == kControl && (value & kReset) != 0) {
    reset();
    return;
  }
  if (failed)
    return;
  if (address == kControl) {
    writeControl(value, cycle);
    return;
  }
  if (address == kStatus) {
    ready = ready && (value & kReady) == 0;
    return;
  }
  requireIdle();
  Memory &memory = address == kState ? state : key;
  uint8_t &byte = memory.bytes[memory.writeIndex++ % 16];
  byte = address == kState && (control & kXorLoad) != 0 ? byte ^ value : value;
  memory.loaded = memory.writeIndex % 16 == 0;
  if (address == kState && state.loaded && (control & kAutoStart) != 0)
    start(cycle);
}

} // namespace nttc::sim
