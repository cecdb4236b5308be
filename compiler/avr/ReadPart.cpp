#include "compiler/avr/ReadPart.h"

#include "compiler/avr/Device.h"
#include "compiler/input/Words.h"

namespace nttc::avr {

Part readPart(KeyReader &keys) {
  constexpr llvm::StringRef kRemedy =
      "name an ATmega, XMEGA, megaAVR 0, AVR Dx or tinyAVR 0, 1 or 2 part that multiplies, as "
      "-mmcu does: atmega328p, atxmega128a1, attiny1614";
  const std::string name =
      llvm::StringRef(keys.text("mcu").value_or(kDefaultPart.str())).trim().lower();
  const Device *device = findDevice(name);
  if (device == nullptr) {
    std::vector<llvm::StringRef> names;
    for (const Device &known : allDevices())
      names.push_back(known.name);
    keys.fail("mcu", "unknown part " + quote(name), didYouMean(name, names) + kRemedy);
    return {};
  }
  if (!device->hasMultiplier)
    keys.fail("mcu", name + " has no hardware multiplier, which the kernels need", kRemedy);
  return device->part();
}

} // namespace nttc::avr
