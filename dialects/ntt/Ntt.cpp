#include "dialects/ntt/Ntt.h"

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
    if (!isa<RingAttr>(attribute))
      return AliasResult::NoAlias;
    name << "ring";
    return AliasResult::FinalAlias;
  }

  AliasResult getAlias(Type type, raw_ostream &name) const override {
    auto poly = dyn_cast<PolyType>(type);
    if (!poly)
      return AliasResult::NoAlias;
    name << (poly.getDomain() == Domain::Coeff ? "coefficients" : "transform");
    return AliasResult::FinalAlias;
  }
};

LogicalResult verifyTransform(Operation *op, Domain from, Domain to) {
  auto operand = cast<PolyType>(op->getOperand(0).getType());
  auto result = cast<PolyType>(op->getResult(0).getType());
  if (operand.getRing() != result.getRing())
    return op->emitOpError("cannot change the ring");
  if (operand.getDomain() != from || result.getDomain() != to)
    return op->emitOpError() << "goes from " << stringifyDomain(from) << " to "
                             << stringifyDomain(to);
  return success();
}

} // namespace

void NttDialect::initialize() {
  addAttributes<RingAttr>();
  addTypes<PolyType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/ntt/NttOps.cpp.inc"
      >();
  addInterfaces<Aliases>();
}

LogicalResult RingAttr::verify(function_ref<InFlightDiagnostic()> emitError, unsigned n, int64_t q,
                               int64_t root, unsigned layers, bool cyclic, bool) {
  if (!llvm::isPowerOf2_32(n) || layers > llvm::Log2_32(n))
    return emitError() << "n must be a power of two, and at least 2^layers";
  if (q < 3 || q % 2 == 0 || q >= powerOfTwo(31) || root <= 0 || root >= q)
    return emitError() << "q must be odd and below 2^31, and the root in [1, q)";
  // The order is 2^k exactly if k - 1 squarings give -1.
  unsigned orderBits = cyclic ? layers : layers + 1;
  int64_t power = root;
  for (unsigned bit = 1; bit < orderBits; ++bit)
    power = power * power % q;
  if (power != (orderBits == 0 ? 1 : q - 1))
    return emitError() << "the root must have order " << (1U << orderBits);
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
  return getType().getDomain() == Domain::Ntt ? success() : emitOpError("multiplies transforms");
}

LogicalResult ForwardOp::verify() { return verifyTransform(*this, Domain::Coeff, Domain::Ntt); }

LogicalResult InverseOp::verify() { return verifyTransform(*this, Domain::Ntt, Domain::Coeff); }

} // namespace nttc::ntt
