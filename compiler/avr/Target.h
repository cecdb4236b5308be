// The part that a module is lowered for.
#pragma once

#include "compiler/avr/Device.h"
#include "dialects/Attributes.h"
#include "dialects/avr/Avr.h"

namespace nttc::avr {

/// Module attributes that tell the passes their target: a part's name, and a unit for `elpm`.
constexpr llvm::StringLiteral kMcuAttr = "avr.mcu";
constexpr llvm::StringLiteral kFarAttr = "avr.far";
/// On an op: what its cycles count as in a profile.
constexpr llvm::StringLiteral kActivityAttr = "activity";

struct Target {
  /// Null if the module names a part that does not exist.
  const Device *device = nullptr;
  /// Tables are read with `elpm`.
  bool far = false;

  [[nodiscard]] unsigned cycles(const Cost &cost) const {
    return cost.cycles[static_cast<unsigned>(device->family)];
  }
};

/// From the attributes of the module around `op`; an ATmega1284P where it names no part.
inline Target targetOf(mlir::Operation *op) {
  auto module = mlir::isa<mlir::ModuleOp>(op) ? op : op->getParentOfType<mlir::ModuleOp>();
  auto part = module->getAttrOfType<mlir::StringAttr>(kMcuAttr);
  const Device *device = findDevice(part ? part.getValue() : kDefaultPart);
  return {device, module->hasAttr(kFarAttr) && device && device->hasElpm};
}

} // namespace nttc::avr
