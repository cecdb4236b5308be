#include "compiler/proof/selection/Bytes.h"

#include "dialects/avr/Avr.h"

#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;

namespace nttc::proof {

Bytes::Bytes() {
  for (int value = 0; value < 256; ++value)
    all.push_back({value, value});
}

Node Bytes::unknown(int lo, int hi) {
  if (lo == hi)
    return constant(lo);
  all.push_back({lo, hi});
  return all.size() - 1;
}

Node Bytes::bindNew(Value result, int lo, int hi) {
  Node node = nodes[result] = unknown(lo, hi);
  if (lo != hi)
    all[node].origin = cast<OpResult>(result);
  return node;
}

Node Bytes::signOf(Node byte) {
  Facts &facts = all[byte];
  if (facts.lo >> 7 == facts.hi >> 7)
    return constant(facts.lo >> 7);
  if (facts.mask)
    return *facts.mask;
  if (!facts.sign) {
    facts.sign = unknown(0, 1);
    all[*facts.sign].signedByte = byte;
  }
  return *facts.sign;
}

bool Bytes::isSame(Node a, Node b) const {
  return a == b || (range(a).isPoint() && range(a) == range(b));
}

Polynomial Bytes::value(Node node) const {
  const Facts &facts = all[node];
  if (facts.equation && node >= firstEquation)
    return *facts.equation;
  if (facts.lo == facts.hi)
    return Polynomial(facts.lo);
  return facts.mask ? value(*facts.mask) * 255 : Polynomial::variable(node);
}

void Bytes::learn(Node byte, const Range &number) {
  Range narrower = range(byte).meet(number % 256);
  all[byte].lo = narrower.lo.small();
  all[byte].hi = narrower.hi.small();
  // A mask that is known tells the bit that it was made from, which a chain may still take up.
  if (std::optional<Node> bit = all[byte].mask; bit && (narrower.lo > 0 || narrower.hi < 255))
    all[*bit].lo = all[*bit].hi = narrower.lo > 0 ? 1 : 0;
  if (number == Range{-1, 0} && !narrower.isPoint())
    all[byte].mask = signOf(byte);
}

void Bytes::split(Operation *op, Polynomial total, int lo, int hi, bool isBorrow) {
  bool isCompare = op->getNumResults() == 1;
  Value upper = op->getResult(isCompare ? 0 : 1);
  Node high = isBorrow ? bindNew(upper, -(hi >> 8), -(lo >> 8)) : bindNew(upper, lo >> 8, hi >> 8);
  if (isCompare)
    return;
  bool wraps = lo >> 8 != hi >> 8;
  Node low = bindNew(op->getResult(0), wraps ? 0 : lo & 255, wraps ? 255 : hi & 255);
  if (lo != hi)
    all[low].equation = std::move(total.add(value(high), isBorrow ? 256 : -256));
}

void Bytes::defineSum(Operation *op, Node lhs, Node rhs, bool subtracts) {
  Value carryIn = avr::carryInOf(op);
  Node carry = carryIn ? nodes.at(carryIn) : constant(0);
  int least = all[rhs].lo + all[carry].lo;
  int most = all[rhs].hi + all[carry].hi;
  Polynomial total = value(lhs).add(value(rhs) + value(carry), subtracts ? -1 : 1);
  if (!subtracts)
    return split(op, std::move(total), all[lhs].lo + least, all[lhs].hi + most, false);
  // Zero is below a mask exactly when the mask is set.
  if (isa<avr::CpOp>(op) && all[lhs].hi == 0 && all[rhs].mask)
    return bind(op->getResult(0), signOf(rhs));
  split(op, std::move(total), all[lhs].lo - most, all[lhs].hi - least, true);
}

void Bytes::defineProduct(Operation *op) {
  Node lhs = nodes.at(op->getOperand(0));
  Node rhs = nodes.at(op->getOperand(1));
  split(op, value(lhs) * value(rhs), all[lhs].lo * all[rhs].lo, all[lhs].hi * all[rhs].hi, false);
  nodes[op->getResult(2)] = unknown(0, 1);
  // The low byte keeps the zero bits that a constant factor ends in.
  Facts &low = all[nodes.at(op->getResult(0))];
  for (Node factor : {lhs, rhs})
    if (all[factor].lo == all[factor].hi && low.lo != low.hi)
      low.hi = std::min(low.hi, 256 - std::gcd(all[factor].lo, 256));
}

void Bytes::defineMasked(Value result, Node byte, uint8_t mask) {
  const Facts &facts = all[byte];
  if (facts.lo == facts.hi)
    return bind(result, constant(facts.lo & mask));
  int possible = mask & (std::bit_ceil<unsigned>(facts.hi + 1) - 1);
  Node masked = bindNew(result, 0, std::min(facts.hi, possible));
  if (facts.mask && possible != 0)
    all[masked].equation = value(*facts.mask) * mask;
}

/// For an instruction that multiplies by `factor` wherever the product fits.
void Bytes::defineMultiple(Value result, Node byte, int factor) {
  const bool fits = all[byte].hi * factor <= 255;
  Node multiple =
      bindNew(result, fits ? all[byte].lo * factor : 0, fits ? all[byte].hi * factor : 255);
  if (fits && !range(multiple).isPoint())
    all[multiple].equation = value(byte) * factor;
}

void Bytes::defineChoice(Value result, Node byte, Node mask) {
  Node chosen = bindNew(result, 0, all[byte].hi);
  if (all[mask].mask && !range(chosen).isPoint())
    all[chosen].equation = value(*all[mask].mask) * value(byte);
}

void Bytes::defineMask(Value result, Node bit) {
  Node mask = bindNew(result, 255 * all[bit].lo, 255 * all[bit].hi);
  if (!range(mask).isPoint())
    all[mask].mask = bit;
}

bool Bytes::define(Operation *op) {
  auto operand = [&](unsigned number) { return nodes.at(op->getOperand(number)); };
  bool isKnown = true;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](avr::ConstOp known) { bind(known, constant(known.getValue())); })
      .Case<avr::AddOp, avr::AdcOp>([&](auto) { defineSum(op, operand(0), operand(1), false); })
      .Case<avr::SubOp, avr::SbcOp, avr::CpOp, avr::CpcOp>(
          [&](auto) { defineSum(op, operand(0), operand(1), true); })
      .Case<avr::SubiOp, avr::SbciOp, avr::CpiOp>(
          [&](auto known) { defineSum(op, operand(0), constant(known.getImm()), true); })
      .Case([&](avr::MulOp) { defineProduct(op); })
      .Case([&](avr::AndiOp mask) { defineMasked(mask, operand(0), mask.getImm()); })
      .Case([&](avr::AndOp choice) { defineChoice(choice, operand(0), operand(1)); })
      .Case([&](avr::OrOp joined) { bindNew(joined, 0, 255); })
      .Case([&](avr::BorrowMaskOp) {
        defineMask(op->getResult(0), operand(0));
        bind(op->getResult(1), operand(0));
      })
      .Case([&](avr::NegOp) {
        isKnown = all[operand(0)].hi <= 1;
        if (isKnown)
          defineMask(op->getResult(0), operand(0));
        bind(op->getResult(1), operand(0));
      })
      .Case([&](avr::LslOp) {
        defineMultiple(op->getResult(0), operand(0), 2);
        bind(op->getResult(1), signOf(operand(0)));
      })
      .Case([&](avr::RolOp) {
        bindNew(op->getResult(0), 0, 255);
        bind(op->getResult(1), signOf(operand(0)));
      })
      .Case<avr::LsrOp, avr::RorOp>([&](auto) {
        bindNew(op->getResult(0), 0, 255);
        bindNew(op->getResult(1), 0, 1);
      })
      .Case([&](avr::SwapOp swap) { defineMultiple(swap, operand(0), 16); })
      .Default([&](Operation *) { isKnown = false; });
  return isKnown;
}

Bit Bytes::bit(Node node, unsigned place) {
  const Facts &facts = all[node];
  bool isFixed = facts.lo >> place == facts.hi >> place;
  if (isFixed)
    return {.place = (facts.lo >> place) & 1U};
  if (facts.mask && !all[*facts.mask].signedByte)
    return bit(*facts.mask, 0);
  // A sign is the top bit of its byte, and so is every bit of a mask that is made from it.
  if (facts.mask || facts.signedByte) {
    Node byte = *all[facts.mask.value_or(node)].signedByte;
    return byte == node ? Bit{node, 7} : bit(byte, 7);
  }
  if (facts.origin && node >= firstMove)
    if (std::optional<Bit> moved = movedBit(facts.origin, place))
      return *moved;
  return {node, place};
}

/// For the instructions that only move bits, and for products and sums where they do no more.
std::optional<Bit> Bytes::movedBit(OpResult result, unsigned place) {
  Operation *op = result.getOwner();
  bool isFirst = result.getResultNumber() == 0;
  auto from = [&](unsigned operand, unsigned source) {
    return source < 8 ? bit(nodes.at(op->getOperand(operand)), source) : Bit();
  };
  return llvm::TypeSwitch<Operation *, std::optional<Bit>>(op)
      .Case([&](avr::LslOp) { return from(0, place - 1); })
      .Case([&](avr::RolOp) { return place == 0 ? from(1, 0) : from(0, place - 1); })
      .Case([&](avr::LsrOp) { return from(0, isFirst ? place + 1 : 0); })
      .Case([&](avr::RorOp) { return place == 7 ? from(1, 0) : from(0, isFirst ? place + 1 : 0); })
      .Case([&](avr::SwapOp) { return from(0, place ^ 4); })
      .Case([&](avr::AndiOp mask) {
        return (mask.getImm() >> place & 1) != 0 ? from(0, place) : Bit();
      })
      .Case([&](avr::OrOp) -> std::optional<Bit> {
        const Bit lhs = from(0, place);
        const Bit rhs = from(1, place);
        if (lhs != Bit() && rhs != Bit())
          return std::nullopt;
        return lhs == Bit() ? rhs : lhs;
      })
      .Case([&](avr::MulOp) -> std::optional<Bit> {
        const Facts &factor = all[nodes.at(op->getOperand(1))];
        if (factor.lo != factor.hi || !std::has_single_bit<unsigned>(factor.lo))
          return std::nullopt;
        return from(0, place + (isFirst ? 0 : 8) - std::countr_zero<unsigned>(factor.lo));
      })
      .Case([&](avr::AddOp) -> std::optional<Bit> {
        for (unsigned below = 0; below <= place; ++below)
          if (!isFirst || (from(0, below) != Bit() && from(1, below) != Bit()))
            return std::nullopt;
        return from(0, place) == Bit() ? from(1, place) : from(0, place);
      })
      .Default([](Operation *) { return std::nullopt; });
}

} // namespace nttc::proof
