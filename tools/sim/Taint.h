// Follows secret bits through registers, flags and memory.
#pragma once

#include "tools/sim/Instruction.h"

#include <vector>

namespace nttc::sim {

enum class Leak : uint8_t { None, Branch, Skip, IndirectJump };

class Taint {
public:
  /// `masks` has a byte for each address of the data space, whose set bits are the secret ones.
  Taint(std::vector<uint8_t> masks, const Part &part) : masks(std::move(masks)), part(part) {}

  /// Call before the instruction runs. `data` is the data space and `address` what it accesses.
  Leak step(const Instruction &instruction, const uint8_t *data, unsigned address);
  void declassify(unsigned address, unsigned length);
  [[nodiscard]] const std::vector<uint8_t> &secretBits() const { return masks; }

private:
  void setFlags(uint8_t flags, bool secret);
  [[nodiscard]] bool flagIsSecret(unsigned flag) const;
  [[nodiscard]] uint8_t pairMask(unsigned low) const;
  void arithmetic(const Instruction &instruction);
  void logic(const Instruction &instruction, const uint8_t *data);
  void shift(const Instruction &instruction);
  void access(const Instruction &instruction, unsigned address);
  [[nodiscard]] Leak leakOf(const Instruction &instruction, unsigned address) const;

  std::vector<uint8_t> masks;
  const Part &part;
};

} // namespace nttc::sim
