#include "tools/sim/Core.h"

#include <sim_core.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace nttc::sim {
namespace {

constexpr unsigned kAvrxtEepromEnd = 0x1600;
constexpr unsigned kLargestPageBytes = 256;

/// A core without peripherals, whose RAM fills the data space.
avr_t *makeBareCore(const Part &part) {
  avr_t core{};
  core.mmcu = "bare";
  core.ioend = 0xff;
  core.ramend = kDataSpaceBytes - 1;
  core.flashend = part.flashBytes - 1;
  core.vector_size = part.hasLongCalls ? 4 : 2;
  core.rampz = part.hasElpm ? kRampz : 0;
  core.eind = part.pcBytes == 3 ? kEind : 0;
  return avr_core_allocate(&core, sizeof core);
}

} // namespace

std::string hex(unsigned value) {
  std::ostringstream text;
  text << "0x" << std::hex << value;
  return text.str();
}

void Core::Release::operator()(avr_t *avr) const {
  avr_terminate(avr);
  std::free(avr);
}

Core::Core(Part part, std::string_view flash, bool peripherals) : description(std::move(part)) {
  avr_global_logger_set([](avr_t *, int, const char *, va_list) {});
  avr_t *core = peripherals ? avr_make_mcu_by_name(description.name.c_str()) : nullptr;
  avr.reset(core != nullptr ? core : makeBareCore(description));
  avr_init(avr.get());
  avr->frequency = 16'000'000;
  // No address that a program can form may reach the host's heap.
  std::unique_ptr<uint8_t, decltype(&std::free)> small(avr->data, std::free);
  avr->data = static_cast<uint8_t *>(std::calloc(kDataSpaceBytes, 1));
  std::copy_n(small.get(), avr->ramend + 1, avr->data);

  if (flash.size() > avr->flashend + 1)
    throw Fault("the firmware takes " + std::to_string(flash.size()) + " bytes of flash, and " +
                description.name + " has " + std::to_string(avr->flashend + 1));
  std::ranges::copy(flash, avr->flash);
  program.resize((flash.size() + 1) / 2);
  decodeFlash(0, flash.size());
  programsItself = core != nullptr;
}

void Core::decodeFlash(unsigned start, unsigned end) {
  auto wordAt = [&](size_t index) -> uint16_t {
    return index < program.size() ? avr->flash[2 * index] | (avr->flash[(2 * index) + 1] << 8) : 0;
  };
  for (size_t index = start / 2; 2 * index < end && index < program.size(); ++index)
    program[index] = decode(wordAt(index), wordAt(index + 1), description);
}

void Core::reset(unsigned failingAesBlock) {
  avr_reset(avr.get());
  avr->cycle = 0;
  aes = AesUnit(failingAesBlock);
}

const Instruction &Core::fetch() {
  if (avr->pc / 2 >= program.size())
    throw Fault("a jump to " + hex(avr->pc) + ", outside the program");
  fetched = avr->pc;
  const Instruction &instruction = program[fetched / 2];
  if (instruction.op == Op::Invalid || (instruction.op == Op::Spm && !programsItself))
    throw Fault("opcode " + hex(avr->flash[fetched] | (avr->flash[fetched + 1] << 8)) +
                " is not valid on " + description.name);
  return instruction;
}

unsigned Core::dataAddress(const Instruction &instruction) const {
  switch (instruction.op) {
  case Op::Load:
  case Op::Store:
    if (instruction.addressing == Addressing::Direct)
      return instruction.k;
    if (instruction.addressing == Addressing::PreDecrement)
      return (word(instruction.r) - 1) % kDataSpaceBytes;
    return (word(instruction.r) + instruction.k) % kDataSpaceBytes;
  case Op::Push:
    return stackPointer();
  case Op::Pop:
  case Op::Ret:
    return (stackPointer() + 1) % kDataSpaceBytes;
  default:
    return instruction.k;
  }
}

void Core::guardDataAccess(const Instruction &instruction, unsigned address) const {
  // Only an ATmega has its I/O registers where simavr keeps them.
  unsigned lowest = description.family == Family::AVRe ? kIoOffset : kSreg + 1;
  bool unmapped = description.family == Family::AVRxt && address >= kAvrxtEepromEnd &&
                  address < description.ramStart;
  if (address < lowest || address > avr->ramend || unmapped)
    throw Fault("an access to " + hex(address) + ", outside RAM");
  if (description.rampzExtendsData && instruction.r == R_ZL && avr->data[kRampz] != 0)
    throw Fault("an access to data through Z while RAMPZ is not zero");
}

void Core::accessAesUnit(const Instruction &instruction, unsigned address) {
  if (instruction.op == Op::Load)
    avr->data[address] = aes.read(address, avr->cycle);
  else
    aes.write(address, avr->data[instruction.d], avr->cycle);
}

void Core::execute(const Instruction &instruction, unsigned address) {
  if (instruction.op == Op::Load || instruction.op == Op::Store) {
    guardDataAccess(instruction, address);
    if (description.hasAesUnit && AesUnit::holds(address))
      accessAesUnit(instruction, address);
  } else if (instruction.op == Op::Lpm || instruction.op == Op::Elpm) {
    unsigned source = word(R_ZL) | (instruction.op == Op::Elpm ? avr->data[kRampz] << 16 : 0);
    if (source > avr->flashend)
      throw Fault("a read from " + hex(source) + ", outside flash");
  }

  avr->run_cycle_count = 0;
  avr->pc = avr_run_one(avr.get());
  avr->cycle += extraCycles(instruction, description.family, address < description.ramStart);

  if (instruction.op == Op::Spm) {
    // The instruction before the page may end in it.
    const unsigned target = word(R_ZL) | (description.hasElpm ? avr->data[kRampz] << 16 : 0);
    const unsigned page = target - (target % kLargestPageBytes);
    decodeFlash(std::max(page, 2U) - 2, page + kLargestPageBytes);
  }
  // simavr 1.6 takes some forms of adiw and sbiw for two words when it skips them.
  if (instruction.isSkip() && avr->pc == fetched + 6 && (fetched / 2) + 1 < program.size() &&
      program[(fetched / 2) + 1].op == Op::Adiw) {
    avr->pc -= 2;
    avr->cycle -= 1;
  }
  // Relative jumps wrap around on parts that have no others.
  if (!description.hasLongCalls)
    avr->pc %= description.flashBytes;
  if (avr->state == cpu_Crashed)
    throw Fault("simavr stopped the core");
}

} // namespace nttc::sim
