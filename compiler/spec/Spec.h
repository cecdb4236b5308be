// A spec, checked and with every default filled in.
#pragma once

#include "compiler/input/InputError.h"
#include "compiler/language/Scope.h"
#include "compiler/math/Transform.h"
#include "compiler/target/Part.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

namespace nttc {

enum class Target : uint8_t { Avr, C, Verilog };
constexpr std::array<llvm::StringRef, 3> kTargetNames{"avr", "c", "verilog"};
inline llvm::StringRef targetName(Target target) {
  return kTargetNames.at(static_cast<size_t>(target));
}

enum class Layout : uint8_t { Word, Planar, Packed, Bytes };
constexpr std::array<llvm::StringRef, 4> kLayoutNames{"word", "planar", "packed", "bytes"};
inline llvm::StringRef layoutName(Layout layout) {
  return kLayoutNames.at(static_cast<size_t>(layout));
}

enum class Tables : uint8_t { Auto, Near, Far };
constexpr std::array<llvm::StringRef, 3> kTablesNames{"auto", "near", "far"};
inline llvm::StringRef tablesName(Tables tables) {
  return kTablesNames.at(static_cast<size_t>(tables));
}

/// The values of the keys that have two. The first is the default.
using Choices = std::array<llvm::StringRef, 2>;
constexpr Choices kOrderNames{"bit-reversed", "natural"};
constexpr Choices kOutputNames{"canonical", "lazy"};
constexpr Choices kOptimizeNames{"speed", "size"};
inline llvm::StringRef nameOf(bool second, const Choices &names) {
  return second ? names.back() : names.front();
}

constexpr std::array<llvm::StringRef, 3> kTransformKernels{"ntt", "intt", "mul_ntt"};

struct Spec {
  std::string name;
  Target target = Target::Avr;
  /// For Verilog: the butterflies of one cycle.
  unsigned lanes = 1;
  unsigned n = 0;
  int64_t q = 0;
  /// "auto", or a name from `strategyNames()`.
  std::string reduction = "auto";
  Layout layout = Layout::Word;
  Part part;
  Wrap wrap = Wrap::Negacyclic;
  unsigned layers = 0;
  /// 2 or 3 for each layer.
  std::vector<unsigned> ways;
  int64_t root = 0;
  bool naturalOrder = false;
  /// The root's exponent for each block, if the spec lists them.
  std::vector<int64_t> listedOrder;
  /// Set for a lifted ring, which has no transform: the primes to choose from, or none for any.
  std::optional<std::vector<int64_t>> lift;
  bool lazyOutput = false;
  bool optimizeSize = false;
  Tables tables = Tables::Auto;
  /// Whether each kernel zeroes the polynomials that it kept on the stack.
  bool wipe = true;
  std::optional<unsigned> flashBudget;
  std::optional<unsigned> stackBudget;
  /// Whether the library has a known-answer test for the device.
  bool selfTest = false;
  /// Whether it offers SHA-3 and SHAKE.
  bool sha3 = false;
  /// Whether it offers the seed store.
  bool seeds = false;
  /// [constants]: n coefficients in [0, q) for each name.
  NamedConstants constants;
  /// The numbers among the [constants].
  std::map<std::string, int64_t> numbers;
  std::vector<Function> functions;
  /// The functions that the library offers, if not all. `compile` checks the names.
  std::optional<std::vector<std::string>> exports;
  /// For the listings of Arduino and PlatformIO: printable ASCII without spaces, or empty.
  std::string url;
  /// The files that it names and that were read, as paths from the working directory.
  std::vector<std::string> files;
  /// Where each dotted key's value was written. The empty key is the file.
  std::map<std::string, Place> places;

  /// The place of `key`, or of the file where the key has its default.
  [[nodiscard]] Place placeOf(const std::string &key) const {
    auto found = places.find(key);
    if (found == places.end())
      found = places.find("");
    return found == places.end() ? Place{} : found->second;
  }
  /// Whether `exports` lets the library offer a function of this name.
  [[nodiscard]] bool offers(llvm::StringRef function) const {
    if (lift && llvm::is_contained(kTransformKernels, function))
      return false;
    return !exports || std::ranges::find(*exports, function) != exports->end();
  }
  /// ceil(log2 q).
  [[nodiscard]] unsigned coeffBits() const { return std::bit_width(static_cast<uint64_t>(q - 1)); }
  /// sizeof(NAME_coeff), and the number of planes of a planar polynomial.
  [[nodiscard]] unsigned coeffBytes() const { return coeffBits() <= 16 ? 2 : 4; }
  /// What one coefficient takes in a NAME_poly.
  [[nodiscard]] unsigned storedBits() const {
    if (layout == Layout::Packed)
      return coeffBits();
    return 8 * (layout == Layout::Bytes ? (coeffBits() + 7) / 8 : coeffBytes());
  }
  /// sizeof(NAME_poly). A packed polynomial is one string of bits, least significant first.
  [[nodiscard]] unsigned polyBytes() const { return (n * storedBits() + 7) / 8; }
  /// Whether NAME_ntt may leave values of q or more. A packed polynomial has no room for them.
  [[nodiscard]] bool storesLazily() const { return lazyOutput && layout != Layout::Packed; }
  [[nodiscard]] Transform transform() const {
    return {n, q, wrap, {root, ways, naturalOrder, listedOrder}};
  }
  /// The coefficients in one block of a transform.
  [[nodiscard]] unsigned blockSize() const {
    return std::accumulate(ways.begin(), ways.end(), n, std::divides());
  }
  /// What this ring's functions are parsed in.
  [[nodiscard]] Scope scope() const {
    return {.n = n,
            .q = q,
            .wrap = wrap,
            .block = blockSize(),
            .polysCanBeLazy = layout != Layout::Packed,
            .transformsAreLazy = storesLazily(),
            .isLifted = lift.has_value(),
            .hasSmallerRings = !lift && std::has_single_bit(n) && listedOrder.empty() &&
                               (wrap == Wrap::Negacyclic || wrap == Wrap::Cyclic),
            .polynomials = constants};
  }
};

} // namespace nttc
