// Names and cores are those of avr-gcc, avr-libc and clang. Sizes are those of avr-libc's headers
// or, for newer parts, of Microchip's pymcuprog; a part that both lack has those of its series.
#include "compiler/avr/Device.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <vector>

namespace nttc::avr {
namespace {

/// Parts that nttc need not tell apart.
struct Group {
  CoreFamily family;
  double flashKilobytes;
  unsigned ramBytes;
  unsigned ramStart;
  llvm::StringRef names;
  bool hasAesUnit = false;
  unsigned flashStart = 0;
};

/// Some radio parts have their maker's code in a ROM below the flash.
constexpr unsigned kAboveRom = 0x8000;

std::vector<Group> groupsWithMultiplier() {
  using enum CoreFamily;
  return {
      {AVRe, 4, 512, 0x100, "atmega48 atmega48a atmega48p atmega48pa atmega48pb"},
      {AVRe, 8, 256, 0x100, "at90pwm81"},
      {AVRe, 8, 512, 0x60, "atmega8515 atmega8535"},
      {AVRe, 8, 512, 0x100,
       "at90pwm1 at90pwm2 at90pwm2b at90pwm3 at90pwm3b ata5795 ata6285 ata6286 ata6289 "
       "atmega8hva"},
      {AVRe, 8, 1024, 0x60, "atmega8 atmega8a"},
      {AVRe, 8, 1024, 0x100, "ata6612c atmega88 atmega88a atmega88p atmega88pa atmega88pb"},
      {AVRe, 16, 512, 0x100, "ata5790 ata5790n ata5791 atmega16hva"},
      {AVRe, 16, 1024, 0x60, "atmega16 atmega161 atmega163 atmega16a"},
      {AVRe, 16, 1024, 0x100,
       "at90pwm161 at90pwm216 at90pwm316 ata6613c atmega162 atmega164a atmega164p atmega164pa "
       "atmega165 atmega165a atmega165p atmega165pa atmega168 atmega168a atmega168p atmega168pa "
       "atmega168pb atmega169 atmega169a atmega169p atmega169pa atmega16hva2 atmega16hvb "
       "atmega16hvbrevb atmega16m1"},
      {AVRe, 16, 1280, 0x100, "atmega16u4"},
      {AVRe, 32, 2048, 0x60, "atmega32 atmega323 atmega32a"},
      {AVRe, 32, 2048, 0x100,
       "at90can32 ata6614q atmega324a atmega324p atmega324pa atmega324pb atmega325 atmega3250 "
       "atmega3250a atmega3250p atmega3250pa atmega325a atmega325p atmega325pa atmega328 "
       "atmega328p atmega328pb atmega329 atmega3290 atmega3290a atmega3290p atmega3290pa "
       "atmega329a atmega329p atmega329pa atmega32c1 atmega32hvb atmega32hvbrevb atmega32m1"},
      {AVRe, 32, 2560, 0x100, "atmega32u4 atmega32u6"},
      {AVRe, 32, 4000, 0x60, "at94k"},
      {AVRe, 40, 2048, 0x100, "atmega406"},
      {AVRe, 64, 4096, 0x100,
       "at90can64 at90scr100 at90usb646 at90usb647 atmega64 atmega644 atmega644a atmega644p "
       "atmega644pa atmega645 atmega6450 atmega6450a atmega6450p atmega645a atmega645p atmega649 "
       "atmega6490 atmega6490a atmega6490p atmega649a atmega649p atmega64a atmega64c1 "
       "atmega64hve atmega64hve2 atmega64m1"},
      {AVRe, 64, 4096, 0x1000, "m3000"},
      {AVRe, 64, 8192, 0x200, "atmega640 atmega644rfr2 atmega64rfr2"},
      {AVRe, 128, 4096, 0x100, "at90can128 atmega128 atmega128a"},
      {AVRe, 128, 8192, 0x100, "at90usb1286 at90usb1287"},
      {AVRe, 128, 8192, 0x200, "atmega1280 atmega1281"},
      {AVRe, 128, 16384, 0x100, "atmega1284 atmega1284p"},
      {AVRe, 128, 16384, 0x200, "atmega1284rfr2 atmega128rfa1 atmega128rfr2"},
      {AVRe, 256, 8192, 0x200, "atmega2560 atmega2561"},
      {AVRe, 256, 32768, 0x200, "atmega2564rfr2 atmega256rfr2"},
      {AVRe, 20, 1024, 0x200, "ata5782 ata5831 ata8210 ata8510", false, kAboveRom},
      {AVRe, 20.5, 2048, 0x200, "ata5787 ata5835", false, kAboveRom},
      {AVRe, 32, 1024, 0x200, "ata5700m322 ata5702m322", false, kAboveRom},
      {AVRxm, 10, 1024, 0x2000, "atxmega8e5"},
      {AVRxm, 20, 2048, 0x2000, "atxmega16c4 atxmega16d4 atxmega16e5"},
      {AVRxm, 20, 2048, 0x2000, "atxmega16a4 atxmega16a4u", true},
      {AVRxm, 36, 4096, 0x2000, "atxmega32c3 atxmega32c4 atxmega32d3 atxmega32d4 atxmega32e5"},
      {AVRxm, 36, 4096, 0x2000, "atxmega32a4 atxmega32a4u", true},
      {AVRxm, 68, 4096, 0x2000, "atxmega64c3 atxmega64d3 atxmega64d4"},
      {AVRxm, 68, 4096, 0x2000,
       "atxmega64a1 atxmega64a1u atxmega64a3 atxmega64a3u atxmega64a4u atxmega64b1 atxmega64b3",
       true},
      {AVRxm, 136, 8192, 0x2000, "atxmega128c3 atxmega128d3 atxmega128d4"},
      {AVRxm, 136, 8192, 0x2000,
       "atxmega128a1 atxmega128a1u atxmega128a3 atxmega128a3u atxmega128a4u atxmega128b1 "
       "atxmega128b3",
       true},
      {AVRxm, 200, 16384, 0x2000, "atxmega192c3 atxmega192d3"},
      {AVRxm, 200, 16384, 0x2000, "atxmega192a3 atxmega192a3u", true},
      {AVRxm, 264, 16384, 0x2000, "atxmega256c3 atxmega256d3"},
      {AVRxm, 264, 16384, 0x2000, "atxmega256a3 atxmega256a3b atxmega256a3bu atxmega256a3u", true},
      {AVRxm, 392, 32768, 0x2000, "atxmega384d3"},
      {AVRxm, 392, 32768, 0x2000, "atxmega384c3", true},
      {AVRxt, 2, 128, 0x3f80, "attiny202 attiny204 attiny212 attiny214"},
      {AVRxt, 4, 256, 0x3f00,
       "attiny402 attiny404 attiny406 attiny412 attiny414 attiny416 attiny416auto attiny417"},
      {AVRxt, 4, 512, 0x3e00, "attiny424 attiny426 attiny427"},
      {AVRxt, 8, 512, 0x3e00, "attiny804 attiny806 attiny807 attiny814 attiny816 attiny817"},
      {AVRxt, 8, 1024, 0x3c00, "atmega808 atmega809 attiny824 attiny826 attiny827"},
      {AVRxt, 16, 1024, 0x3c00, "attiny1604 attiny1606 attiny1607"},
      {AVRxt, 16, 2048, 0x3800,
       "atmega1608 atmega1609 attiny1614 attiny1616 attiny1617 attiny1624 attiny1626 attiny1627"},
      {AVRxt, 16, 2048, 0x7800,
       "avr16dd14 avr16dd20 avr16dd28 avr16dd32 avr16du14 avr16du20 avr16du28 avr16du32 avr16ea28 "
       "avr16ea32 avr16ea48 avr16eb14 avr16eb20 avr16eb28 avr16eb32 avr16la14 avr16la20 avr16la28 "
       "avr16la32"},
      {AVRxt, 32, 2048, 0x3800, "attiny3214 attiny3216 attiny3217"},
      {AVRxt, 32, 2048, 0x7800, "avr32la14 avr32la20 avr32la28 avr32la32"},
      {AVRxt, 32, 3072, 0x7400, "avr32eb14 avr32eb20 avr32eb28 avr32eb32"},
      {AVRxt, 32, 3072, 0x3400, "attiny3224 attiny3226 attiny3227"},
      {AVRxt, 32, 4096, 0x3000, "atmega3208 atmega3209"},
      {AVRxt, 32, 4096, 0x7000,
       "avr32da28 avr32da32 avr32da48 avr32db28 avr32db32 avr32db48 avr32dd14 avr32dd20 "
       "avr32dd28 avr32dd32 avr32du14 avr32du20 avr32du28 avr32du32 avr32ea28 avr32ea32 "
       "avr32ea48 avr32sd20 avr32sd28 avr32sd32 avr32da28s avr32da32s avr32da48s"},
      {AVRxt, 48, 6144, 0x2800, "atmega4808 atmega4809"},
      {AVRxt, 64, 6144, 0x6800, "avr64ea28 avr64ea32 avr64ea48 avr64ec28 avr64ec48"},
      {AVRxt, 64, 8192, 0x6000,
       "avr64da28 avr64da32 avr64da48 avr64da64 avr64db28 avr64db32 avr64db48 avr64db64 "
       "avr64dd14 avr64dd20 avr64dd28 avr64dd32 avr64du28 avr64du32 avr64sd28 avr64sd32 "
       "avr64sd48 avr64da28s avr64da32s avr64da48s avr64da64s"},
      {AVRxt, 128, 16384, 0x4000,
       "avr128da28 avr128da32 avr128da48 avr128da64 avr128db28 avr128db32 avr128db48 avr128db64 "
       "avr128da28s avr128da32s avr128da48s avr128da64s"},
  };
}

constexpr llvm::StringRef kWithoutMultiplier =
    "at43usb320 at43usb355 at76c711 at86rf401 at90c8534 at90s1200 at90s2313 at90s2323 "
    "at90s2333 at90s2343 at90s4414 at90s4433 at90s4434 at90s8515 at90s8535 at90usb162 "
    "at90usb82 ata5272 ata5505 ata6616c ata6617c ata664251 atmega103 atmega16u2 atmega32u2 "
    "atmega8u2 attiny10 attiny102 attiny104 attiny11 attiny12 attiny13 attiny13a attiny15 "
    "attiny1634 attiny167 attiny20 attiny22 attiny2313 attiny2313a attiny24 attiny24a "
    "attiny25 attiny26 attiny261 attiny261a attiny28 attiny4 attiny40 attiny4313 attiny43u "
    "attiny44 attiny441 attiny44a attiny45 attiny461 attiny461a attiny48 attiny5 attiny828 "
    "attiny84 attiny841 attiny84a attiny85 attiny861 attiny861a attiny87 attiny88 attiny9";

std::vector<Device> listDevices() {
  std::vector<Device> devices;
  for (const Group &group : groupsWithMultiplier())
    for (llvm::StringRef name : llvm::split(group.names, ' '))
      devices.push_back({.name = name,
                         .family = group.family,
                         .flashBytes = static_cast<unsigned>(group.flashKilobytes * 1024),
                         .flashStart = group.flashStart,
                         .ramBytes = group.ramBytes,
                         .ramStart = group.ramStart,
                         .pcBytes = group.flashKilobytes > 128 ? 3U : 2U,
                         .hasLongCalls = group.flashKilobytes > 8,
                         .hasElpm = group.flashKilobytes > 64,
                         .hasAesUnit = group.hasAesUnit});
  for (llvm::StringRef name : llvm::split(kWithoutMultiplier, ' '))
    devices.push_back({.name = name, .hasMultiplier = false});
  llvm::sort(devices, [](const Device &a, const Device &b) { return a.name < b.name; });
  return devices;
}

} // namespace

Part Device::part() const {
  return {name, flashBytes, ramBytes,
          std::ranges::max(allDevices(), {}, &Device::ramBytes).ramBytes};
}

llvm::ArrayRef<Device> allDevices() {
  static const std::vector<Device> kDevices = listDevices();
  return kDevices;
}

const Device *findDevice(llvm::StringRef name) {
  const auto *found =
      llvm::find_if(allDevices(), [&](const Device &device) { return device.name == name; });
  return found == allDevices().end() ? nullptr : found;
}

} // namespace nttc::avr
