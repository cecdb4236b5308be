// Polynomial functions: a spec's [functions], and the kernels that schemes ask for.
#pragma once

#include "compiler/input/InputError.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace nttc {

enum class Domain : uint8_t { Coeff, Ntt };

/// How an argument or a result lies in memory.
struct Storage {
  enum class Kind : uint8_t {
    Poly,  ///< A NAME_poly, in the spec's layout.
    Words, ///< A plain array of NAME_coeff, whatever the layout.
    Bits,  ///< `size` bits a value, least significant first. As an argument, any bits may be set.
    Small, ///< Signed bytes of magnitude at most `size`. Arguments only.
  };
  Kind kind = Kind::Poly;
  unsigned size = 0;
  /// Poly and Words: any representative that a NAME_coeff holds. Packed polynomials never are.
  bool lazy = false;
  /// In a chunked function: the pointer is to this chunk alone, not to the whole polynomial.
  bool local = false;
};

struct Argument {
  std::string name;
  Domain domain = Domain::Coeff;
  Storage storage;
};

/// A checked expression. Integers are folded away, and a product's operands are transforms.
struct Expression {
  enum class Kind : uint8_t {
    Argument, ///< Argument number `parameter`.
    Constant, ///< The n residues in `values`.
    Add,
    Sub,
    Mul,
    Scale, ///< The operand times the residue `parameter`.
    Ntt,
    Intt,
    // The rest are maps. They work on each value alone, with d = `parameter`.
    Compress,   ///< round(x 2^d / q) mod 2^d.
    Decompress, ///< round(y q / 2^d), for a Bits argument y.
    Truncate,   ///< x >> d, for x in [0, q).
    Recentre,   ///< y 2^d + 2^(d-1), for a Bits argument y.
    Exceeds,    ///< 1 where y 2^d is q or more, else 0, for a Bits argument y.
    DecodePair, ///< n/2 values: 1 where |x[i] - h| + |x[i + n/2] - h| < h = (q - 1) / 2, else 0.
  };
  Kind kind = Kind::Argument;
  Domain domain = Domain::Coeff;
  int64_t parameter = 0;
  std::vector<int64_t> values;
  std::vector<Expression> operands;
  Place place;
};

/// Transforms that are kept in flash, by name.
using NamedConstants = std::map<std::string, std::vector<int64_t>>;

/// Becomes `void NAME_name(result *r, arguments...)`. `r` may be an argument of the same storage.
struct Function {
  std::string name;
  std::vector<Argument> arguments;
  Expression body;
  Storage result;
  /// Non-zero: one call handles this many values (a power of two, from min(8, n) to n, with at most
  /// 256 chunks), and a last argument `uint8_t chunk` says which. The body has no transform.
  unsigned chunk = 0;
  /// The definition on one line. Its only free names are those in `constants`.
  std::string text;
  Place place;
  NamedConstants constants;
};

/// With the result, as many pointers as the call-saved registers hold.
constexpr unsigned kMaxArguments = 7;

} // namespace nttc
