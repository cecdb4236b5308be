#include "dialects/ntt/Ntt.h"

#include "dialects/zq/StrategyNames.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#include "dialects/ntt/NttDialect.cpp.inc"
#include "dialects/ntt/NttEnums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/ntt/NttAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/ntt/NttTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/ntt/NttOps.cpp.inc"

namespace nttc::ntt {
namespace {

/// Gives rings and polynomial types short names, since nearly every op mentions one.
struct Aliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attribute, raw_ostream &name) const override {
    if (!isa<RingAttr, TransformAttr>(attribute))
      return AliasResult::NoAlias;
    name << (isa<RingAttr>(attribute) ? "ring" : "transform");
    return AliasResult::FinalAlias;
  }

  AliasResult getAlias(Type type, raw_ostream &name) const override {
    auto poly = dyn_cast<PolyType>(type);
    if (!poly)
      return AliasResult::NoAlias;
    name << (poly.getTransform() ? "blocks" : "coefficients");
    return AliasResult::FinalAlias;
  }
};

LogicalResult verifyTransform(Operation *op, bool isForward) {
  auto operand = cast<PolyType>(op->getOperand(0).getType());
  auto result = cast<PolyType>(op->getResult(0).getType());
  if (operand.getRing() != result.getRing())
    return op->emitOpError("cannot change the ring");
  if ((isForward ? operand : result).getTransform() ||
      !(isForward ? result : operand).getTransform())
    return op->emitOpError(isForward ? "goes from coefficients to blocks"
                                     : "goes from blocks to coefficients");
  return success();
}

} // namespace

void NttDialect::initialize() {
  addAttributes<GoalAttr, PointwiseAttr, RingAttr, SweepAttr, TransformAttr>();
  addTypes<PolyType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/ntt/NttOps.cpp.inc"
      >();
  addInterfaces<Aliases>();
}

LogicalResult NttDialect::verifyOperationAttribute(Operation *op, NamedAttribute attribute) {
  StringRef name = attribute.getName();
  Attribute value = attribute.getValue();
  auto list = dyn_cast<ArrayAttr>(value);
  auto type = dyn_cast<TypeAttr>(value);
  bool isPlan = isa<PointwiseAttr>(value) || (list && llvm::all_of(list, llvm::IsaPred<SweepAttr>));
  return zq::verifyKnown(
      op, attribute,
      (name == kGoalAttr && isa<GoalAttr>(value)) || (name == kPlanAttr && isPlan) ||
          (name == kTemporaryAttr && type && isa<zq::BufferType>(type.getValue())) ||
          (name == kStackAboveAttr && isa<IntegerAttr>(value)));
}

LogicalResult RingAttr::verify(function_ref<InFlightDiagnostic()> emitError, unsigned n, int64_t q,
                               bool) {
  if (!llvm::isPowerOf2_32(n))
    return emitError() << "n must be a power of two";
  if (q < 3 || q % 2 == 0 || q >= powerOfTwo(31))
    return emitError() << "q must be odd and below 2^31";
  return success();
}

LogicalResult TransformAttr::verify(function_ref<InFlightDiagnostic()> emitError, RingAttr ring,
                                    int64_t root, unsigned layers, bool) {
  int64_t q = ring.getQ();
  if (layers == 0 || layers > ring.indexBits() || root <= 0 || root >= q)
    return emitError() << "the layers must be 1 to log2 n, and the root in [1, q)";
  // The order is 2^k exactly if k - 1 squarings give -1.
  unsigned orderBits = ring.getCyclic() ? layers : layers + 1;
  int64_t power = root;
  for (unsigned bit = 1; bit < orderBits; ++bit)
    power = power * power % q;
  if (power != q - 1)
    return emitError() << "the root must have order " << (1U << orderBits);
  return success();
}

static LogicalResult verifyUnroll(function_ref<InFlightDiagnostic()> emitError, unsigned unroll) {
  return llvm::isPowerOf2_32(unroll) ? success() : emitError() << "unroll must be a power of two";
}

LogicalResult SweepAttr::verify(function_ref<InFlightDiagnostic()> emitError, unsigned layers,
                                Twiddles, unsigned unroll) {
  if (layers == 0 || layers > 31)
    return emitError() << "a sweep runs 1 to 31 layers";
  return verifyUnroll(emitError, unroll);
}

LogicalResult PointwiseAttr::verify(function_ref<InFlightDiagnostic()> emitError, unsigned unroll,
                                    bool, bool, bool, bool) {
  return verifyUnroll(emitError, unroll);
}

LogicalResult GoalAttr::verify(function_ref<InFlightDiagnostic()> emitError, StringRef reduction,
                               bool, unsigned, std::optional<unsigned>, std::optional<unsigned>,
                               std::optional<unsigned>) {
  if (reduction != "auto" && !strategyApplies(reduction, 3))
    return emitError() << "there is no strategy '" << reduction << "'";
  return success();
}

LogicalResult PolyType::verify(function_ref<InFlightDiagnostic()> emitError, Attribute basis) {
  if (!llvm::isa<RingAttr, TransformAttr>(basis))
    return emitError() << "a polynomial names a ring or a transform";
  return success();
}

TransformAttr PolyType::getTransform() const { return llvm::dyn_cast<TransformAttr>(getBasis()); }

RingAttr PolyType::getRing() const {
  return getTransform() ? getTransform().getRing() : llvm::cast<RingAttr>(getBasis());
}

LogicalResult ReadOp::verify() {
  if (getElement() >= getBuffer().getType().getTimes())
    return emitOpError("lies past the end of its row");
  return success();
}

LogicalResult WriteOp::verify() {
  if (!getBuffer().getType().capacity().contains({0, getMax()}))
    return emitOpError("allows more than an element holds");
  return success();
}

LogicalResult ConstantOp::verify() {
  RingAttr ring = getType().getRing();
  auto isResidue = [&](int64_t value) { return value >= 0 && value < ring.getQ(); };
  if (getValues().size() != ring.getN() || !llvm::all_of(getValues(), isResidue))
    return emitOpError("needs n values in [0, q)");
  return success();
}

LogicalResult MulOp::verify() {
  return getType().getTransform() ? success() : emitOpError("multiplies transforms");
}

LogicalResult ForwardOp::verify() { return verifyTransform(*this, true); }

LogicalResult InverseOp::verify() { return verifyTransform(*this, false); }

} // namespace nttc::ntt
