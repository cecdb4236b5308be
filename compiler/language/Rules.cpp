#include "compiler/language/Rules.h"

#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <bit>

namespace nttc {
namespace {

using Kind = Expression::Kind;
using llvm::formatv;

/// The number of a chunk is a byte.
constexpr unsigned kMostChunks = 256;

unsigned bitsOf(int64_t value) { return std::bit_width(static_cast<uint64_t>(value)); }

/// The bits of the argument that `node` is, or 0 if it is none or is stored otherwise.
unsigned storedBits(const Function &function, const Expression &node) {
  if (node.kind != Kind::Argument)
    return 0;
  const Storage &storage = function.arguments[node.parameter].storage;
  return storage.kind == Storage::Kind::Bits ? storage.size : 0;
}

/// The bits that any value of `node` needs, as a residue in [0, q).
unsigned neededBits(const Scope &scope, const Function &function, const Expression &node) {
  const unsigned whole = bitsOf(scope.q);
  if (unsigned bits = storedBits(function, node))
    return std::min(bits, whole);
  if (node.kind == Kind::Compress)
    return node.parameter;
  if (node.kind == Kind::Truncate)
    return whole - node.parameter;
  return node.kind == Kind::Exceeds || node.kind == Kind::DecodePair ? 1 : whole;
}

llvm::Error checkMap(const Scope &scope, const Function &function, const Expression &map) {
  const bool takesBits =
      map.kind == Kind::Decompress || map.kind == Kind::Recentre || map.kind == Kind::Exceeds;
  const unsigned bits = storedBits(function, map.operands[0]);
  if (takesBits && bits == 0)
    return inputError(map.place, "this call takes an argument that is stored as bits",
                      "pass the argument itself, and declare it as in y: coeff bits(10)");
  if (map.parameter >= int64_t{bitsOf(scope.q)})
    return inputError(map.place,
                      formatv("d = {0} is too large: q = {1} has {2} bits", map.parameter, scope.q,
                              bitsOf(scope.q)),
                      formatv("use a d of at most {0}", bitsOf(scope.q) - 1));
  if (map.kind == Kind::Decompress && int64_t{bits} > map.parameter)
    return inputError(
        map.place,
        formatv("decompress is given d = {0}, and an argument of {1} bits", map.parameter, bits),
        "give both the d that compress had");
  if (map.kind != Kind::DecodePair)
    return llvm::Error::success();
  if (&map != &function.body || function.chunk != 0 || function.result.kind == Storage::Kind::Poly)
    return inputError(map.place, "decode_pair gives n/2 values, which are not a polynomial",
                      "make it the whole body of a function without chunk, as in "
                      "(w: coeff) -> decode_pair(w) as bits(1)");
  return llvm::Error::success();
}

llvm::Error checkNode(const Scope &scope, const Function &function, const Expression &node) {
  for (const Expression &operand : node.operands)
    if (llvm::Error error = checkNode(scope, function, operand))
      return error;
  if (function.chunk != 0 && (node.kind == Kind::Ntt || node.kind == Kind::Intt))
    return inputError(node.place,
                      "a transform or a product of coefficients needs the whole polynomial",
                      "remove chunk, or transform in another function");
  return node.kind >= Kind::Compress ? checkMap(scope, function, node) : llvm::Error::success();
}

} // namespace

llvm::Error checkStorage(const Function &function, const Storage &storage, const Place &place) {
  if (storage.lazy && (storage.kind == Storage::Kind::Bits || storage.kind == Storage::Kind::Small))
    return inputError(place, "only a polynomial or words can be lazy", "remove lazy");
  if (storage.local && function.chunk == 0)
    return inputError(place, "local means one chunk, and this function has none",
                      "open the function with chunk(k), or remove local");
  if (storage.local && storage.kind == Storage::Kind::Poly)
    return inputError(place, "a polynomial is always whole, so it cannot be local",
                      "write words local or bits(d) local");
  return llvm::Error::success();
}

llvm::Error checkChunk(const Scope &scope, unsigned chunk, const Place &place) {
  // Eight values are whole bytes at any width, and whole blocks.
  const unsigned least = std::max(std::min(8U, scope.n), scope.n / kMostChunks);
  if (std::has_single_bit(chunk) && chunk >= least)
    return llvm::Error::success();
  return inputError(place, formatv("n = {0} cannot be cut into chunks of {1}", scope.n, chunk),
                    formatv("give a power of two from {0} to {1}", least, scope.n));
}

llvm::Error checkBody(const Scope &scope, const Function &function, const Place &resultPlace) {
  if (llvm::Error error = checkNode(scope, function, function.body))
    return error;
  const unsigned needed = neededBits(scope, function, function.body);
  if (function.result.kind != Storage::Kind::Bits || function.result.size >= needed)
    return llvm::Error::success();
  return inputError(
      resultPlace,
      formatv("the result needs {0} bits a value, and is given {1}", needed, function.result.size),
      formatv("write as bits({0}), or round it with compress(x, {1}), which loses information",
              needed, function.result.size));
}

} // namespace nttc
