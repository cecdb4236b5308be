#include "tools/sim/Call.h"

#include <algorithm>

namespace nttc::sim {
namespace {

class Call {
public:
  Call(Core &core, const CallRequest &request)
      : core(core), avr(core.state()), request(request),
        taint({request.secrets.begin(), request.secrets.end()}, core.part()),
        tracksSecrets(request.secrets.find_first_not_of('\0') != std::string::npos),
        returnAddress(core.part().flashBytes - 2), lowestStackPointer(request.stackTop) {}

  CallOutcome run() {
    enter();
    while (!step())
      if (avr.cycle > request.maxCycles)
        throw Fault("no return within " + std::to_string(request.maxCycles) + " cycles");
    checkCallingConvention();
    outcome.cycles = avr.cycle;
    outcome.stackBytes = request.stackTop - lowestStackPointer;
    outcome.data.assign(avr.data, avr.data + kDataSpaceBytes);
    outcome.secrets.assign(taint.secretBits().begin(), taint.secretBits().end());
    return std::move(outcome);
  }

private:
  void enter() {
    core.reset();
    std::ranges::copy(request.data, avr.data);
    for (unsigned flag = 0; flag < 8; ++flag)
      avr.sreg[flag] = (avr.data[kSreg] >> flag) & 1;
    avr.sreg[S_I] = 1;
    unsigned stackPointer = request.stackTop;
    for (unsigned byte = 0; byte < core.part().pcBytes; ++byte)
      avr.data[stackPointer--] = (returnAddress / 2) >> (8 * byte);
    avr.data[kSpl] = stackPointer;
    avr.data[kSph] = stackPointer >> 8;
    avr.pc = request.entry;
  }

  /// Returns whether the function has returned.
  bool step() {
    const Instruction &instruction = core.fetch();
    unsigned address = core.dataAddress(instruction);
    unsigned at = avr.pc;
    uint64_t start = avr.cycle;
    guard(instruction, address);
    if (tracksSecrets)
      track(instruction, address);
    core.execute(instruction, address);
    if (request.profile)
      outcome.cyclesAt[at] += avr.cycle - start;
    return instruction.op == Op::Ret && core.stackPointer() >= request.stackTop;
  }

  void guard(const Instruction &instruction, unsigned address) {
    // Between two `out`s the stack pointer may be half written.
    if (instruction.op == Op::Out) {
      if (address == kSph && core.part().family == Family::AVRe && core.interruptsEnabled())
        throw Fault("the stack pointer is written while interrupts are enabled");
      return;
    }
    if (core.stackPointer() < lowestStackPointer) {
      lowestStackPointer = core.stackPointer();
      if (lowestStackPointer + 1 < request.stackLimit)
        throw StackOverflow("the stack outgrows the " +
                            std::to_string(request.stackTop + 1 - request.stackLimit) +
                            " bytes that are left for it");
    }
    if (instruction.op == Op::Load || instruction.op == Op::Store)
      guardMemory(instruction.op == Op::Store, address);
    else if (instruction.op == Op::Sleep)
      throw Fault("the function sleeps, and nothing would wake it");
  }

  void guardMemory(bool writes, unsigned address) const {
    if (address > core.stackPointer() && address <= request.stackTop)
      return;
    auto access = static_cast<Access>(request.access[address]);
    if (access >= (writes ? Access::ReadWrite : Access::Read))
      return;
    throw Fault((writes ? "a write to " : "a read from ") + hex(address) +
                (access == Access::Read ? ", which is constant"
                                        : ", outside the arguments, the statics and the stack"));
  }

  void track(const Instruction &instruction, unsigned address) {
    if (std::ranges::find(request.declassifiers, avr.pc) != request.declassifiers.end())
      taint.declassify(core.word(24), core.word(22));
    if (Leak leak = taint.step(instruction, avr.data, address); leak != Leak::None)
      outcome.leaks[avr.pc] = leak;
  }

  void checkCallingConvention() const {
    auto require = [](bool holds, const std::string &otherwise) {
      if (!holds)
        throw Fault("the calling convention is broken: " + otherwise);
    };
    require(core.stackPointer() == request.stackTop && avr.pc == returnAddress,
            "the stack is not as it was");
    require(avr.data[1] == 0, "r1 is not zero");
    for (unsigned r = 2; r < 30; ++r)
      if (r < 18 || r >= 28)
        require(avr.data[r] == static_cast<uint8_t>(request.data[r]),
                "r" + std::to_string(r) + " has changed");
    require(core.interruptsEnabled(), "interrupts are left disabled");
    require(avr.data[kEind] == 0, "EIND has changed");
    require(!core.part().rampzExtendsData || avr.data[kRampz] == 0, "RAMPZ is not zero");
  }

  Core &core;
  avr_t &avr;
  const CallRequest &request;
  Taint taint;
  bool tracksSecrets;
  unsigned returnAddress;
  unsigned lowestStackPointer;
  CallOutcome outcome;
};

} // namespace

CallOutcome call(Core &core, const CallRequest &request) {
  if (request.data.size() != kDataSpaceBytes || request.access.size() != kDataSpaceBytes ||
      request.secrets.size() != kDataSpaceBytes || request.stackTop >= kDataSpaceBytes ||
      request.stackTop <= kSreg)
    throw std::invalid_argument("a call must describe the whole data space");
  return Call(core, request).run();
}

} // namespace nttc::sim
