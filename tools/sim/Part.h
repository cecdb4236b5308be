// What the simulator must know about a part.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace nttc::sim {

enum class Family : uint8_t { AVRe, AVRxm, AVRxt };

struct Part {
  std::string name;
  Family family = Family::AVRe;
  unsigned flashBytes = 0;
  unsigned ramStart = 0;
  unsigned pcBytes = 2;
  bool hasLongCalls = true;
  bool hasElpm = false;
  bool hasAesUnit = false;
  /// On XMEGAs with an external bus, RAMPZ also extends Z as a pointer to data.
  bool rampzExtendsData = false;
};

constexpr unsigned kDataSpaceBytes = 0x10000;

// Addresses in simavr's data space, which puts the I/O registers after r0 to r31 on every core.
constexpr unsigned kIoOffset = 0x20;
constexpr unsigned kRampz = 0x5b;
constexpr unsigned kEind = 0x5c;
constexpr unsigned kSpl = 0x5d;
constexpr unsigned kSph = 0x5e;
constexpr unsigned kSreg = 0x5f;

/// The program did what a real part would not survive, or what the simulator does not model.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct StackOverflow : Fault {
  using Fault::Fault;
};

} // namespace nttc::sim
