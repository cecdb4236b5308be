#include "compiler/ntt/Plan.h"

using namespace mlir;

namespace nttc::ntt {

bool isWellFormed(func::FuncOp function) {
  auto writes = function.getOps<WriteOp>();
  auto isKnown = [](Operation &op) {
    return isa<NttDialect>(op.getDialect()) || isa<func::ReturnOp>(op);
  };
  return llvm::hasSingleElement(writes) && llvm::all_of(function.getOps(), isKnown) &&
         llvm::all_of(function.getArgumentTypes(), llvm::IsaPred<zq::BufferType, IndexType>) &&
         (*writes.begin()).getBuffer() == function.getArgument(0) && function.getNumResults() == 0;
}

std::optional<Kernel> Kernel::match(func::FuncOp function) {
  if (!isWellFormed(function))
    return std::nullopt;
  Kernel kernel{function, *function.getOps<WriteOp>().begin()};

  for (Operation &op : function.front()) {
    if (!isa<ForwardOp, InverseOp>(op))
      continue;
    Value written = kernel.write.getValue();
    if (auto scale = written.getDefiningOp<ScaleOp>(); scale && isa<InverseOp>(op)) {
      written = scale.getValue();
      kernel.factor = static_cast<int64_t>(scale.getFactor() % kernel.ring().getQ());
    }
    if (op.getResult(0) != written || !op.getOperand(0).getDefiningOp<ReadOp>())
      return std::nullopt;
    kernel.transform = &op;
  }
  return kernel;
}

bool hasProductTerm(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_present<MulOp>(op) ||
         (isa_and_present<AddOp, SubOp>(op) && llvm::any_of(op->getOperands(), hasProductTerm));
}

Transform describe(TransformAttr transform) {
  RingAttr ring = transform.getRing();
  return {ring.getN(),           ring.getQ(),      transform.getRoot(),
          transform.getLayers(), ring.getCyclic(), transform.getNatural()};
}

SmallVector<unsigned, 2> widthsFor(int64_t q) {
  unsigned least = std::max(2U, bytesOf(q));
  if (maxOfBytes(least) < 5 * q)
    return {least, least + 1};
  return {least};
}

unsigned tileOf(unsigned bit, unsigned n) {
  constexpr unsigned kRow = 7;
  unsigned pair = bit < 5 ? 3 : bit - (bit + 1) % 2;
  return (kRow | 3U << pair) & (n - 1);
}

bool isPossible(Kernel kernel, const LayerGroup &group) {
  RingAttr ring = kernel.ring();
  if (group.layers == 0 || group.first + group.layers > kernel.basis().getLayers())
    return false;
  unsigned top = ring.indexBits() - 1 - group.first;
  unsigned bottom = top + 1 - group.layers;
  if (!llvm::isPowerOf2_32(group.unroll) || group.unroll > 1U << bottom)
    return false;
  if (kernel.write.getBuffer().getType().getFormat() != zq::Format::Bits)
    return true;
  return tileOf(top, ring.getN()) == tileOf(bottom, ring.getN()) && group.unroll <= 8 &&
         (group.twiddles != Twiddles::Inlined || group.first == 0);
}

void setPlan(Kernel kernel, const Plan &plan) {
  Builder builder(kernel.function);
  kernel.function->setAttr(
      zq::kArithmeticAttr,
      builder.getAttr<zq::ArithmeticAttr>(kernel.ring().getQ(), plan.strategy, plan.width));
  auto sweeps = llvm::map_to_vector(plan.groups, [&](const LayerGroup &group) -> Attribute {
    return builder.getAttr<SweepAttr>(group.layers, group.twiddles, group.unroll);
  });
  kernel.function->setAttr(kPlanAttr, kernel.transform ? Attribute(builder.getArrayAttr(sweeps))
                                                       : builder.getAttr<PointwiseAttr>(
                                                             plan.unroll, plan.tiled, plan.rolled,
                                                             plan.descending, plan.rereads));
}

FailureOr<Plan> getPlan(Kernel kernel) {
  func::FuncOp function = kernel.function;
  Plan plan{.width = widthsFor(kernel.ring().getQ()).back()};
  if (zq::ArithmeticAttr arithmetic = zq::arithmeticOf(function)) {
    if (arithmetic.getQ() != kernel.ring().getQ())
      return function.emitError("computes modulo another q than that of its ring");
    plan = {arithmetic.getStrategy().str(), arithmetic.getWidth()};
  }
  Attribute written = function->getAttr(kPlanAttr);
  if (written && isa<ArrayAttr>(written) != (kernel.transform != nullptr))
    return function.emitError("a transform's plan is a list of sweeps, and no other kernel's is");
  if (!kernel.transform) {
    if (auto pointwise = cast_if_present<PointwiseAttr>(written)) {
      plan.unroll = pointwise.getUnroll();
      plan.tiled = pointwise.getTiled();
      plan.rolled = pointwise.getRolled();
      plan.descending = pointwise.getDescending();
      plan.rereads = pointwise.getRereads();
    }
    return plan;
  }

  unsigned layers = kernel.basis().getLayers();
  if (written)
    for (auto sweep : cast<ArrayAttr>(written).getAsRange<SweepAttr>())
      plan.groups.push_back({0, sweep.getLayers(), sweep.getTwiddles(), sweep.getUnroll()});
  else
    plan.groups.resize(layers);
  unsigned done = 0;
  bool possible = true;
  for (LayerGroup &group : plan.groups) {
    group.first = kernel.isInverse() ? layers - done - group.layers : done;
    done += group.layers;
    possible = possible && done <= layers && isPossible(kernel, group);
  }
  if (!possible || done != layers)
    return function.emitError() << "the plan must run each of the " << layers
                                << " layers once, in groups that the layout allows";
  return plan;
}

} // namespace nttc::ntt
