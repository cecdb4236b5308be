// Each value is an exact polynomial in the inputs and in quotients. Quotients have a normal form,
// so that the two that a Montgomery step takes of one low byte are seen to be the same, and cancel.
#include "compiler/proof/algebra/Congruence.h"

#include "llvm/ADT/STLExtras.h"

namespace nttc::proof {
namespace {

using Kind = Program::Step::Kind;

class Expansion {
public:
  Expansion(Congruences &owner, llvm::ArrayRef<Operand> inputs) : owner(owner) {
    for (const Operand &input : inputs) {
      Polynomial variable = newVariable(input.range);
      values.push_back({input.isKnown ? Polynomial(input.range.lo) : variable, input.range});
    }
  }

  Polynomial run(const Program &program) {
    for (const Program::Step &step : program.steps)
      values.push_back({evaluate(step, values[step.lhs], values[step.rhs]), step.claimed});
    return reduced(values[program.result].exact);
  }

private:
  struct Value {
    Polynomial exact;
    Range range;
  };
  using Fraction = std::pair<Polynomial, Integer>;

  Polynomial newVariable(const Range &range) {
    ranges.push_back(range);
    return Polynomial::variable(ranges.size() - 1);
  }

  [[nodiscard]] Polynomial reduced(const Polynomial &exact) const {
    Polynomial rest = exact % owner.q;
    if (entries.empty())
      return rest;
    auto residue = [&](unsigned variable) {
      auto entry = entries.find(variable);
      return entry == entries.end() ? Polynomial::variable(variable) : entry->second;
    };
    return rest.substitute(residue) % owner.q;
  }

  /// Whole multiples of the divisor come out of each coefficient, and the rest names the quotient.
  Polynomial quotient(const Value &value, const Integer &divisor) {
    Polynomial whole = value.exact / divisor;
    Fraction rest{value.exact % divisor, divisor};
    Range range = value.range / divisor;
    auto known = quotients.find(rest);
    if (known == quotients.end()) {
      Polynomial made = range.isPoint() ? Polynomial(range.lo) - whole
                                        : newQuotient(rest, range - whole.bounds(ranges));
      known = quotients.emplace(std::move(rest), std::move(made)).first;
    }
    return whole.add(known->second);
  }

  Polynomial newQuotient(const Fraction &fraction, const Range &allowed) {
    const auto &[dividend, divisor] = fraction;
    Range bounds = dividend.bounds(ranges);
    Range range = (bounds / divisor).meet(allowed);
    if (range.isPoint())
      return Polynomial(range.lo);
    // (a / m + b) / k is (a + m b) / (m k), when each is rounded down.
    for (const Polynomial::Term &term : llvm::reverse(dividend.terms())) {
      auto inner = term.monomial.size() == 1 ? fractions.find(term.monomial[0]) : fractions.end();
      if (inner == fractions.end() || term.coefficient != 1)
        continue;
      auto [a, m] = inner->second;
      a.add(dividend - Polynomial::variable(inner->first), m);
      Integer both = m * divisor;
      return quotient({a, {range.lo * both, (range.hi + 1) * both - 1}}, both);
    }
    fractions[ranges.size()] = fraction;
    return newVariable(range);
  }

  /// A mask is a sum of runs of ones, and a run is a difference of two quotients.
  Polynomial masked(const Value &value, uint64_t mask) {
    Polynomial sum;
    for (uint64_t edges = mask ^ (mask << 1); edges != 0; edges &= edges - 1) {
      unsigned bit = std::countr_zero(edges);
      Integer weight = Integer::bit(bit);
      sum.add(bit == 0 ? value.exact : quotient(value, weight),
              (mask >> bit & 1) != 0 ? weight : -weight);
    }
    return sum;
  }

  Polynomial entry(const Program::Step &step, const Value &index) {
    if (index.exact == Polynomial(index.exact.constant()))
      return Polynomial(step.table[index.exact.constant().small()]);
    const auto &weights = owner.weightsOf(step.table, index.range.hi.small());
    if (weights) {
      Polynomial residue(step.table.front());
      for (auto [bit, weight] : llvm::enumerate(*weights))
        if (weight != 0)
          residue.add(bit == 0 ? index.exact : quotient(index, Integer::bit(bit)), weight);
      residue = reduced(residue);
      entries[ranges.size()] = std::move(residue);
    }
    return newVariable(step.claimed);
  }

  Polynomial evaluate(const Program::Step &step, const Value &lhs, const Value &rhs) {
    switch (step.kind) {
    case Kind::Constant:
      return Polynomial(step.number);
    case Kind::Add:
      return lhs.exact + rhs.exact;
    case Kind::Sub:
      return lhs.exact - rhs.exact;
    case Kind::Mul:
      return lhs.exact * rhs.exact;
    case Kind::Quotient:
      return quotient(lhs, step.number);
    case Kind::And:
      return masked(lhs, step.number.small());
    case Kind::Lift:
      return lhs.exact + newVariable({0, 1}) * step.number;
    case Kind::Lookup:
      return entry(step, lhs);
    }
    llvm_unreachable("every kind is handled");
  }

  Congruences &owner;
  std::vector<Value> values;
  /// Of each variable.
  std::vector<Range> ranges;
  std::map<Fraction, Polynomial> quotients;
  /// The variables that are quotients.
  std::map<unsigned, Fraction> fractions;
  /// The variables that are entries of tables, with their residues.
  std::map<unsigned, Polynomial> entries;
};

/// If only one input varies, over few values, and the results of all lie on a line: that line.
std::optional<Polynomial> lineThroughAll(const Program &program, llvm::ArrayRef<Operand> inputs,
                                         const Integer &q) {
  constexpr int64_t kMostValues = 65536;
  auto varies = [](const Operand &input) { return !input.isKnown; };
  if (llvm::count_if(inputs, varies) != 1)
    return std::nullopt;
  unsigned number = llvm::find_if(inputs, varies) - inputs.begin();
  const auto [first, last] = inputs[number].range;
  if (first == last || last - first >= kMostValues)
    return std::nullopt;
  auto resultAt = [&](const Integer &value) {
    std::vector<Range> values;
    for (const Operand &input : inputs)
      values.push_back(Range::of(input.isKnown ? input.range.lo : value));
    for (const Program::Step &step : program.steps)
      values.push_back(step.bounds(values[step.lhs], values[step.rhs]));
    return values[program.result];
  };
  Integer slope = resultAt(first + 1).lo - resultAt(first).lo;
  Integer offset = resultAt(first).lo - slope * first;
  for (Integer value = first; value <= last; value = value + 1)
    if (Range result = resultAt(value);
        !result.isPoint() || (result.lo - offset - slope * value) % q != 0)
      return std::nullopt;
  return Polynomial(offset).add(Polynomial::variable(number), slope) % q;
}

} // namespace

Polynomial Congruences::residueOf(const Program &program, llvm::ArrayRef<Operand> inputs) {
  Polynomial residue = Expansion(*this, inputs).run(program);
  // On a short range some quotients become numbers, and others then lose their common form.
  bool cancels = llvm::all_of(residue.terms(), [&](const Polynomial::Term &term) {
    return term.monomial.empty() || term.monomial.back() < inputs.size();
  });
  return cancels ? residue : lineThroughAll(program, inputs, q).value_or(residue);
}

const std::optional<std::vector<Integer>> &Congruences::weightsOf(llvm::ArrayRef<int64_t> table,
                                                                  int64_t last) {
  auto [known, isNew] = tables.try_emplace({table.data(), last});
  if (!isNew)
    return known->second;
  std::vector<Integer> weights;
  Integer previous;
  for (int64_t index = 1; index <= last; index *= 2) {
    Integer ofBit = Integer(table[index]) - table.front();
    weights.push_back((ofBit - previous * 2) % q);
    previous = ofBit;
  }
  for (int64_t index = 0; index <= last; ++index) {
    Integer excess = Integer(table.front()) - table[index];
    for (auto [bit, weight] : llvm::enumerate(weights))
      excess = excess + weight * (index >> bit);
    if (excess % q != 0)
      return known->second;
  }
  return known->second = std::move(weights);
}

} // namespace nttc::proof
