// A spec, checked and with every default filled in.
#pragma once

#include "compiler/spec/Function.h"
#include "compiler/spec/InputError.h"
#include "compiler/target/Device.h"

#include <array>
#include <bit>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nttc {

enum class Layout : uint8_t { Word, Planar, Packed };
constexpr std::array<llvm::StringRef, 3> kLayoutNames{"word", "planar", "packed"};
inline llvm::StringRef layoutName(Layout layout) {
  return kLayoutNames.at(static_cast<size_t>(layout));
}

struct SchemeSpec {
  enum class Kind : uint8_t { RingLwe, MlKem512, MlKem768, MlKem1024 };
  enum class Sampler : uint8_t { Cdt, KnuthYao, Binomial };
  enum class Prng : uint8_t { Aes128, Aes256, Aes128Hw };
  Kind kind = Kind::RingLwe;
  double s = 0;
  Sampler sampler = Sampler::Cdt;
  unsigned precision = 40;
  Prng prng = Prng::Aes128;
  unsigned dropBits = 0;
  unsigned redundancy = 1;
  std::string aSeed = "nttc";
};

struct Spec {
  std::string name;
  unsigned n = 0;
  int64_t q = 0;
  /// "auto", or a name from `strategyNames()`.
  std::string reduction = "auto";
  Layout layout = Layout::Word;
  Device device;
  bool cyclic = false;
  unsigned layers = 0;
  int64_t root = 0;
  bool naturalOrder = false;
  bool lazyOutput = false;
  bool optimizeSize = false;
  bool farTables = false;
  std::optional<unsigned> flashBudget;
  std::optional<unsigned> stackBudget;
  /// Whether the library has a known-answer test for the device.
  bool selfTest = false;
  std::vector<Function> functions;
  std::optional<SchemeSpec> scheme;
  /// Where each dotted key's value was written. The empty key is the file.
  std::map<std::string, Place> places;

  /// The place of `key`, or of the file where the key has its default.
  [[nodiscard]] Place placeOf(const std::string &key) const {
    auto found = places.find(key);
    if (found == places.end())
      found = places.find("");
    return found == places.end() ? Place{} : found->second;
  }
  /// ceil(log2 q).
  [[nodiscard]] unsigned coeffBits() const { return std::bit_width(static_cast<uint64_t>(q)); }
  /// sizeof(NAME_coeff), and the number of planes of a planar polynomial.
  [[nodiscard]] unsigned coeffBytes() const { return coeffBits() <= 16 ? 2 : 4; }
  /// sizeof(NAME_poly). A packed polynomial is one string of bits, least significant first.
  [[nodiscard]] unsigned polyBytes() const {
    return layout == Layout::Packed ? (n * coeffBits() + 7) / 8 : n * coeffBytes();
  }
  /// Whether NAME_ntt may leave values of q or more. A packed polynomial has no room for them.
  [[nodiscard]] bool storesLazily() const { return lazyOutput && layout != Layout::Packed; }
};

/// Reads a spec from the bytes of a file. `overrides` are "key=value", as `--set` takes them.
llvm::Expected<Spec> readSpec(llvm::StringRef bytes, llvm::StringRef fileName,
                              llvm::ArrayRef<std::string> overrides = {});

} // namespace nttc
