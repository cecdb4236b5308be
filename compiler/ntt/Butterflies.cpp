// The forward transform uses Cooley-Tukey butterflies and the inverse Gentleman-Sande, so that the
// order in which the steps leave the blocks needs no permutation.
#include "compiler/ntt/Butterflies.h"

#include "compiler/math/Modular.h"
#include "compiler/strategies/Routine.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace nttc::ntt {

Butterflies::Butterflies(Context &context, unsigned base)
    : context(context), nest(context.nest), basis(context.basis), q(basis.getRing().getQ()),
      firstStep(context.group.first), lastStep(firstStep + context.group.layers - 1),
      location(nest.location), base(base) {}

void Butterflies::run() {
  if (context.inverse)
    merge(firstStep, 0);
  else
    split(firstStep, 0);
  nest.location = location;
}

void Butterflies::hoist() {
  for (unsigned step = firstStep; step <= lastStep; ++step)
    for (unsigned at = 0; at < basis.partSize(firstStep); at += basis.partSize(step)) {
      twiddle(step, at, 1);
      if (basis.waysOf(step) == 3)
        for (unsigned power : {2U, kRotation})
          twiddle(step, at, power);
    }
}

SmallVector<unsigned, 3> Butterflies::partsOf(unsigned step, unsigned start) const {
  SmallVector<unsigned, 3> starts;
  for (unsigned way = 0; way < basis.waysOf(step); ++way)
    starts.push_back(start + way * basis.partSize(step + 1));
  return starts;
}

SmallVector<Butterflies::Butterfly> Butterflies::butterfliesOf(unsigned step,
                                                               unsigned start) const {
  SmallVector<Butterfly> butterflies;
  for (unsigned at = 0; at < basis.partSize(step + 1); at += basis.partSize(lastStep + 1))
    butterflies.push_back({step, partsOf(step, start + at), at == 0});
  return butterflies;
}

int64_t Butterflies::factor(unsigned step, unsigned index, unsigned power) const {
  const Transform &transform = context.transform;
  unsigned part = index / basis.partSize(step);
  if (power == kRotation)
    return transform.rotation(step, part);
  return powMod(context.inverse ? transform.inverseTwiddle(step, part)
                                : transform.twiddle(step, part),
                power, q);
}

Value Butterflies::twiddle(unsigned step, unsigned at, unsigned power, int64_t scale) {
  std::array key{step, (base + at) / basis.partSize(step), power};
  if (Value known = context.twiddles[key])
    return known;
  Value made = nest.twiddle(basis.partSize(step), base + at, [&](unsigned index) {
    return mulMod(factor(step, index, power), scale, q);
  });
  // A constant is made anew for each use, so that each can be oriented alone.
  if (!made.getDefiningOp<zq::TwiddleOp>().getIndices().empty())
    context.twiddles[key] = made;
  return made;
}

/// The listing names each butterfly after the location of its ops.
void Butterflies::name(const Butterfly &butterfly) {
  std::string text = llvm::formatv("layer {0}: butterfly on ", butterfly.step + 1);
  for (unsigned at : butterfly.at) {
    if (at != butterfly.at.front())
      text += at == butterfly.at.back() ? " and " : ", ";
    text += llvm::formatv("a[i + {0}]", base + at);
  }
  nest.location = NameLoc::get(nest.builder.getStringAttr(text), location);
}

Value Butterflies::withRole(Value value) {
  constexpr int64_t kRolesPerSweep = 1000;
  value.getDefiningOp()->setAttr(
      zq::kRoleAttr, nest.builder.getI64IntegerAttr(context.to.stage * kRolesPerSweep + roles++));
  return value;
}

Value Butterflies::plus(Value lhs, Value rhs) {
  return withRole(nest.create<zq::ModAddOp>(lhs, rhs));
}

Value Butterflies::minus(Value lhs, Value rhs) {
  return withRole(nest.create<zq::ModSubOp>(lhs, rhs));
}

Value Butterflies::times(Value value, Value factor) {
  return withRole(nest.create<zq::MulTwiddleOp>(value, factor, zq::RangeAttr()));
}

/// An input's distance from the least that it can be.
Value Butterflies::raised(unsigned at) {
  Value &value = raisedValues[at];
  if (!value && context.embed)
    value = buildPlaceInWindow(context.embed, withRole(nest.load(context.from, base + at)), nest);
  if (!value)
    value = buildRoutine(nest.builder, nest.location, "make a small value unsigned", "addition",
                         {{get(at), *context.narrow}},
                         [&](ArrayRef<Num> in) { return in[0] - context.narrow->lo; });
  return value;
}

Value Butterflies::get(unsigned at) {
  Value &value = values[at];
  if (!value && context.embed) {
    Value place = raised(at);
    value = plus(place, nest.constant(residue(context.narrow->lo, q)));
  }
  if (!value)
    value = withRole(nest.load(context.from, base + at));
  return value;
}

void Butterflies::put(unsigned at) {
  nest.store(values.at(at), context.to, base + at, context.max);
}

/// Value `way` of the butterfly, times that power of its twiddle.
Value Butterflies::twiddled(const Butterfly &butterfly, unsigned way) {
  if (!context.narrow || butterfly.step != firstStep) {
    Value value = get(butterfly.at[way]);
    return times(value, twiddle(butterfly.step, butterfly.at[0], way));
  }
  // A signed byte plus its bound is one unsigned byte, which takes half the multiplications. What
  // that adds to the product is a constant, since the first layer has one twiddle.
  Value value = raised(butterfly.at[way]);
  Value product = times(value, twiddle(butterfly.step, 0, way));
  Int excess = context.narrow->lo * factor(butterfly.step, 0, way);
  return plus(product, nest.constant(residue(excess, q)));
}

/// The second half of a trinomial takes 1 - t, where the others take -t.
void Butterflies::splitInTwo(const Butterfly &butterfly) {
  Value product = twiddled(butterfly, 1);
  Value x = get(butterfly.at[0]);
  Value minuend = basis.splitsTrinomial(butterfly.step) ? plus(x, get(butterfly.at[1])) : x;
  values[butterfly.at[1]] = minus(minuend, product);
  values[butterfly.at[0]] = plus(x, product);
}

/// With r^2 = -1 - r, the results x + r y + r^2 z and x + r^2 y + r z share one product.
void Butterflies::splitInThree(const Butterfly &butterfly) {
  Value y = twiddled(butterfly, 1);
  Value z = twiddled(butterfly, 2);
  Value difference = minus(y, z);
  Value turned = times(difference, twiddle(butterfly.step, butterfly.at[0], kRotation));
  Value x = get(butterfly.at[0]);
  values[butterfly.at[1]] = plus(minus(x, z), turned);
  values[butterfly.at[2]] = minus(minus(x, y), turned);
  values[butterfly.at[0]] = plus(plus(x, y), z);
}

/// Depth first, so that each twiddle is used in one run and results leave early.
void Butterflies::split(unsigned step, unsigned start) {
  for (const Butterfly &butterfly : butterfliesOf(step, start)) {
    name(butterfly);
    if (butterfly.at.size() == 3)
      splitInThree(butterfly);
    else
      splitInTwo(butterfly);
  }
  for (unsigned part : partsOf(step, start)) {
    if (step < lastStep)
      split(step + 1, part);
    else
      put(part);
  }
}

/// Gives result `way` of an inverse butterfly its twiddle. The last sweep also scales: each value
/// takes that factor with its first twiddle, and only one that meets none is multiplied for it.
void Butterflies::finish(const Butterfly &butterfly, unsigned way, Value value) {
  bool scales = firstStep == 0 && butterfly.isOfSums;
  if (way != 0)
    value = times(value, twiddle(butterfly.step, butterfly.at[0], way, scales ? context.scale : 1));
  else if (scales && butterfly.step == 0)
    value = times(value, nest.twiddle(context.scale));
  values[butterfly.at[way]] = value;
  if (butterfly.step == firstStep)
    put(butterfly.at[way]);
}

void Butterflies::mergeTwo(const Butterfly &butterfly) {
  Value x = get(butterfly.at[0]);
  Value y = get(butterfly.at[1]);
  Value difference = minus(x, y);
  finish(butterfly, 0, plus(x, y));
  finish(butterfly, 1, difference);
}

void Butterflies::mergeThree(const Butterfly &butterfly) {
  Value y = get(butterfly.at[1]);
  Value z = get(butterfly.at[2]);
  Value difference = minus(z, y);
  Value turned = times(difference, twiddle(butterfly.step, butterfly.at[0], kRotation));
  Value x = get(butterfly.at[0]);
  Value second = plus(minus(x, y), turned);
  Value third = minus(minus(x, z), turned);
  finish(butterfly, 0, plus(plus(x, y), z));
  finish(butterfly, 1, second);
  finish(butterfly, 2, third);
}

/// Both results are 2 t - 1 times too large, which the scaling has allowed for.
void Butterflies::mergeTrinomial(const Butterfly &butterfly) {
  auto scaled = [&](unsigned way) {
    Value value = get(butterfly.at[way]);
    return butterfly.isOfSums ? times(value, nest.twiddle(context.scale)) : value;
  };
  Value x = scaled(0);
  Value y = scaled(1);
  Value sum = plus(x, y);
  values[butterfly.at[1]] = minus(x, y);
  put(butterfly.at[1]);
  values[butterfly.at[0]] = minus(times(sum, nest.twiddle(context.transform.twiddle(0, 0))), x);
  put(butterfly.at[0]);
}

void Butterflies::merge(unsigned step, unsigned start) {
  if (step < lastStep)
    for (unsigned part : partsOf(step, start))
      merge(step + 1, part);
  for (const Butterfly &butterfly : butterfliesOf(step, start)) {
    name(butterfly);
    if (basis.splitsTrinomial(step))
      mergeTrinomial(butterfly);
    else if (butterfly.at.size() == 3)
      mergeThree(butterfly);
    else
      mergeTwo(butterfly);
  }
}

} // namespace nttc::ntt
