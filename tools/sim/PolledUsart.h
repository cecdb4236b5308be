// The first serial port of the parts that simavr lacks, without timing or interrupts.
#pragma once

#include "tools/sim/Part.h"

#include <deque>

namespace nttc::sim {

/// USART0 of an AVRxt, or USARTC0 of an XMEGA.
class PolledUsart {
public:
  explicit PolledUsart(Family family) : layout(family == Family::AVRxt ? kAvrxt : kXmega) {}

  /// Puts into the data space what a load from `address` is about to find.
  void load(uint8_t *data, unsigned address, std::deque<char> &waiting) const {
    bool hasInput = (data[layout.control] & layout.receiverOn) != 0 && !waiting.empty();
    if (address == layout.status)
      data[address] = kSent | kReadyToSend | (hasInput ? kReceived : 0);
    if (address == layout.input && hasInput) {
      data[address] = waiting.front();
      waiting.pop_front();
    }
  }

  /// Whether a store to `address` sends its byte.
  [[nodiscard]] bool sends(const uint8_t *data, unsigned address) const {
    return address == layout.output && (data[layout.control] & layout.transmitterOn) != 0;
  }

private:
  struct Layout {
    unsigned input, output, status, control;
    uint8_t receiverOn, transmitterOn;
  };

  static constexpr Layout kAvrxt{0x800, 0x802, 0x804, 0x806, 0x80, 0x40};
  static constexpr Layout kXmega{0x8a0, 0x8a0, 0x8a1, 0x8a4, 0x10, 0x08};
  static constexpr uint8_t kReceived = 0x80;
  static constexpr uint8_t kSent = 0x40;
  static constexpr uint8_t kReadyToSend = 0x20;

  Layout layout;
};

} // namespace nttc::sim
