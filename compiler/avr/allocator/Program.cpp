#include "compiler/avr/allocator/Program.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

#include <bit>
#include <numeric>

using namespace mlir;

namespace nttc::avr {
namespace {

/// Lists the steps in order, each loop's body once.
class Flattener {
public:
  explicit Flattener(Program &program) : program(program) {}

  void add(Block &block) {
    for (Operation &op : block) {
      if (auto constant = dyn_cast<ConstOp>(op))
        ids[constant] = constant.getValue();
      else if (auto repeat = dyn_cast<RepeatOp>(op))
        addLoop(repeat);
      else if (auto instruction = dyn_cast<Instruction>(op))
        addInstruction(&op, instruction.getConstraints());
      else if (isa<func::ReturnOp>(op))
        addInstruction(&op, {});
    }
  }

  ByteId byteCount = kConstantCount;

private:
  struct OpenLoop {
    ByteId firstByte = 0;
    llvm::SetVector<ByteId> invariants;
  };

  void use(int position, ByteId byte, RegisterSet allowed) {
    Step &step = program.steps[position];
    if (step.useCount == 0)
      step.firstUse = static_cast<int>(program.uses.size());
    program.uses.push_back({.byte = byte,
                            .allowed = allowed,
                            .position = position,
                            .tied = step.useCount < step.ties});
    ++step.useCount;
    if (!open.empty() && !isConstant(byte) && byte < open.back().firstByte)
      open.back().invariants.insert(byte);
  }

  void define(Value value, RegisterSet allowed) {
    ids[value] = byteCount;
    program.definitions.push_back({.byte = byteCount++, .allowed = allowed});
    ++program.steps.back().definitionCount;
  }

  int addStep(Step step) {
    step.firstDefinition = static_cast<int>(program.definitions.size());
    program.steps.push_back(step);
    return static_cast<int>(program.steps.size()) - 1;
  }

  void addInstruction(Operation *op, const Constraints &constraints) {
    Step step{.op = op,
              .ties = static_cast<int>(constraints.ties),
              .clobbers = constraints.clobbers,
              .commutes = constraints.commutes,
              .isCall = isa<InvokeOp>(op)};
    for (const RegisterSet result : llvm::drop_begin(constraints.results, constraints.ties))
      if (std::has_single_bit(result))
        step.clobbers |= result;
    const int position = addStep(step);
    for (auto [operand, allowed] : llvm::zip(op->getOperands(), constraints.operands))
      use(position, ids.lookup(operand), allowed);
    if (isa<InvokeOp, func::ReturnOp>(op))
      use(position, 0, only(kZeroRegister));
    for (auto [result, allowed] : llvm::zip(op->getResults(), constraints.results))
      define(result, allowed);
    program.needsMiddle |= isa<MulsuOp>(op);
  }

  void addLoop(RepeatOp repeat) {
    Step step{.op = repeat,
              .kind = Step::Kind::LoopEntry,
              .ties = static_cast<int>(repeat.getNumResults()),
              .loop = static_cast<int>(program.loops.size())};
    program.loops.push_back({.count = repeat.getCount()});
    open.push_back({byteCount, {}});
    const int entry = addStep(step);
    for (const BlockArgument carried : repeat.getBody()->getArguments())
      define(carried, repeat.getCarriedClass(carried.getArgNumber()));
    add(*repeat.getBody());

    step.op = repeat.getBody()->getTerminator();
    step.kind = Step::Kind::LoopEnd;
    const int end = addStep(step);
    for (auto [index, value] : llvm::enumerate(step.op->getOperands()))
      use(end, ids.lookup(value), repeat.getCarriedClass(index));
    const auto invariants = open.pop_back_val().invariants.takeVector();
    for (const ByteId byte : invariants)
      use(end, byte, kAny);
    for (const OpResult result : repeat.getResults())
      define(result, kAny);
    for (auto [index, value] : llvm::enumerate(repeat.getInits()))
      use(entry, ids.lookup(value), repeat.getCarriedClass(index));
    for (const ByteId byte : invariants)
      use(entry, byte, kAny);
    program.loops[step.loop].entry = entry;
    program.loops[step.loop].end = end;
  }

  Program &program;
  DenseMap<Value, ByteId> ids;
  SmallVector<OpenLoop> open;
};

MutableArrayRef<Use> usesOf(Program &program, const Step &step) {
  return MutableArrayRef(program.uses).slice(step.firstUse, step.useCount);
}

MutableArrayRef<Definition> definitionsOf(Program &program, const Step &step) {
  return MutableArrayRef(program.definitions).slice(step.firstDefinition, step.definitionCount);
}

/// The fixed registers that a step reads or overwrites.
RegisterSet claimsOf(Program &program, const Step &step) {
  RegisterSet claims = step.clobbers;
  for (const Use &use : usesOf(program, step))
    if (std::has_single_bit(use.allowed))
      claims |= use.allowed;
  return claims;
}

RegisterSet narrow(RegisterSet set, RegisterSet further) {
  return (set & further) != 0 ? set & further : set;
}

/// Walks backwards, and so knows at each step what is still to come.
class LookAhead {
public:
  LookAhead(Program &program, ByteId byteCount) : program(program), nextUse(byteCount, kNoUse) {
    nextClaim.fill(std::numeric_limits<int>::max());
  }

  void run() {
    for (int position = static_cast<int>(program.steps.size()) - 1; position >= 0; --position)
      visit(position);
    std::copy_n(nextUse.begin(), kConstantCount, program.firstUseOfConstant.begin());
  }

private:
  struct OpenLoop {
    Loop *loop = nullptr;
    int idle = 0;
    llvm::MapVector<ByteId, int64_t> constants;
    /// Those of the only inner loop. With several, or with calls, they would not last a turn.
    SmallVector<std::pair<ByteId, int64_t>> innerConstants;
    int innerLoops = 0;
  };

  [[nodiscard]] bool isLive(ByteId byte) const {
    return !isConstant(byte) && nextUse[byte] != kNoUse;
  }

  /// Where a byte should lie until its next use, given that `clobbers` go first.
  RegisterSet wantedUntilNextUse(ByteId byte, RegisterSet clobbers) {
    if (nextUse[byte] == kNoUse)
      return kAny;
    Use &use = program.uses[nextUse[byte]];
    RegisterSet claimed = clobbers;
    for (unsigned reg = 0; reg < kRegisterCount; ++reg)
      claimed |= nextClaim[reg] < use.position ? only(reg) : 0;
    return use.wantedBefore = narrow(~claimed, use.wanted);
  }

  /// A result best overwrites an operand that dies, or else a constant, which needs no copy.
  void commute(Step &step) {
    const MutableArrayRef<Use> uses = usesOf(program, step);
    const auto rank = [&](const Use &use) {
      return isConstant(use.byte) ? 1 : 2 * isLive(use.byte);
    };
    // Of two that die, the older is the sum so far, and the newer a product in r0 or r1.
    const bool older = rank(uses[0]) == 0 && rank(uses[1]) == 0 && uses[1].byte < uses[0].byte;
    if (rank(uses[1]) < rank(uses[0]) || older) {
      std::swap(uses[0].byte, uses[1].byte);
      step.swapped = true;
    }
  }

  void visit(int position) {
    Step &step = program.steps[position];
    if (step.commutes)
      commute(step);
    const MutableArrayRef<Definition> definitions = definitionsOf(program, step);
    for (Definition &definition : definitions) {
      definition.wanted = narrow(definition.allowed, wantedUntilNextUse(definition.byte, 0));
      definition.firstUse = nextUse[definition.byte];
      live -= isLive(definition.byte) ? 1 : 0;
    }
    const int surviving = live;

    const MutableArrayRef<Use> uses = usesOf(program, step);
    for (auto [index, use] : llvm::enumerate(uses)) {
      use.survives = isLive(use.byte);
      RegisterSet later = isConstant(use.byte) ? kAny : wantedUntilNextUse(use.byte, step.clobbers);
      if (use.tied && !use.survives)
        later = definitions[index].wanted;
      // What follows a loop matters less than what happens in it.
      use.wanted = step.kind == Step::Kind::LoopEnd ? use.allowed : narrow(use.allowed, later);
      // An argument that outlives its call is copied either way, so it may as well lie in safety.
      if (step.isCall && use.survives)
        use.wanted = later;
      use.wantedBefore = use.wanted;
    }
    for (int index = step.firstUse + step.useCount - 1; index >= step.firstUse; --index) {
      Use &use = program.uses[index];
      live += isConstant(use.byte) || isLive(use.byte) ? 0 : 1;
      use.next = std::exchange(nextUse[use.byte], index);
    }

    const RegisterSet claims = claimsOf(program, step);
    for (RegisterSet rest = claims; rest != 0; rest &= rest - 1)
      nextClaim[std::countr_zero(rest)] = position;
    const int clobbered = std::popcount(step.clobbers);
    const int need =
        std::max((step.isCall ? surviving : live) + clobbered, surviving + step.definitionCount);
    account(step, claims, need);
  }

  /// Adds a step to the figures of the loops around it.
  void account(const Step &step, RegisterSet claims, int need) {
    if (step.kind == Step::Kind::LoopEnd) {
      open.push_back({&program.loops[step.loop], live - step.useCount, {}});
      return;
    }
    if (step.kind == Step::Kind::LoopEntry) {
      closeLoop();
      return;
    }
    if (open.empty())
      return;
    Loop &innermost = *open.back().loop;
    innermost.leastNeed = std::max(innermost.leastNeed, need - open.back().idle);
    for (const OpenLoop &outer : open) {
      outer.loop->claims |= claims;
      outer.loop->fullNeed = std::max(outer.loop->fullNeed, need - outer.idle);
    }
    for (const Use &use : usesOf(program, step))
      if (isConstant(use.byte) && !use.tied && !step.isCall)
        ++open.back().constants[use.byte];
  }

  void closeLoop() {
    OpenLoop closed = open.pop_back_val();
    if (closed.innerLoops == 1 && (closed.loop->claims | kCalleeSaved) != kAny)
      for (auto [constant, reads] : closed.innerConstants)
        closed.constants[constant] += reads;
    auto ranked = closed.constants.takeVector();
    llvm::sort(ranked, [](auto a, auto b) {
      return std::tie(b.second, a.first) < std::tie(a.second, b.first);
    });
    llvm::append_range(closed.loop->constants, llvm::make_first_range(ranked));
    if (open.empty())
      return;
    open.back().loop->leastNeed = std::max(open.back().loop->leastNeed, closed.loop->leastNeed);
    ++open.back().innerLoops;
    for (auto [constant, reads] : ranked)
      open.back().innerConstants.emplace_back(constant, reads * closed.loop->count);
  }

  Program &program;
  std::vector<int> nextUse;
  std::array<int, kRegisterCount> nextClaim{};
  int live = 0;
  SmallVector<OpenLoop> open;
};

void findWebs(Program &program, ByteId byteCount) {
  program.webOf.resize(byteCount);
  std::iota(program.webOf.begin(), program.webOf.end(), 0);
  program.webs.resize(byteCount);
  ByteId unpaired = kNoByte;
  for (auto [position, step] : llvm::enumerate(program.steps)) {
    const MutableArrayRef<Use> uses = usesOf(program, step);
    for (auto [index, definition] : llvm::enumerate(definitionsOf(program, step))) {
      program.webs[definition.byte].start = static_cast<int>(position);
      if (std::cmp_less(index, step.ties) && !uses[index].survives && !isConstant(uses[index].byte))
        program.webOf[definition.byte] = program.webOf[uses[index].byte];
    }
    // Two copies in a row along one carry chain can be one `movw`.
    if (step.kind != Step::Kind::Instruction || step.ties != 1 || !uses[0].survives) {
      unpaired = kNoByte;
      continue;
    }
    const ByteId web = program.webOf[uses[0].byte];
    if (unpaired == kNoByte || unpaired == web || !carryInOf(step.op)) {
      unpaired = web;
      continue;
    }
    if (program.webs[web].mate == kNoByte && program.webs[unpaired].mate == kNoByte) {
      program.webs[web].mate = unpaired;
      program.webs[unpaired].mate = web;
    }
    unpaired = kNoByte;
  }
}

} // namespace

Program::Program(func::FuncOp function) {
  Flattener flattener(*this);
  flattener.add(function.front());
  LookAhead(*this, flattener.byteCount).run();
  findWebs(*this, flattener.byteCount);
}

} // namespace nttc::avr
