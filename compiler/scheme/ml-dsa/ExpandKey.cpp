#include "compiler/scheme/ml-dsa/ExpandKey.h"

#include "compiler/scheme/Sha3.h"

namespace nttc::dsa {
namespace {

using Poly = std::vector<int64_t>;

/// Values of `bits` bits, least significant first.
Poly unpack(llvm::ArrayRef<uint8_t> bytes, unsigned bits) {
  Poly values(8 * bytes.size() / bits);
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit)
    values[bit / bits] |= static_cast<int64_t>((bytes[bit / 8] >> (bit % 8)) & 1) << (bit % bits);
  return values;
}

/// RejNTTPoly. One candidate in a thousand is rejected, so twice as many never run short.
Poly matrixEntry(llvm::ArrayRef<uint8_t> rho, unsigned row, unsigned column) {
  std::vector<uint8_t> seed = rho.vec();
  seed.insert(seed.end(), {static_cast<uint8_t>(column), static_cast<uint8_t>(row)});
  Poly entry;
  for (int64_t candidate : unpack(shake128(seed, size_t{6} * kRing.n), 24))
    if (const int64_t value = candidate % (1 << 23); value < kRing.q && entry.size() < kRing.n)
      entry.push_back(value);
  return entry;
}

} // namespace

std::vector<uint8_t> expandKey(const ParameterSet &set, const Transform &transform,
                               llvm::ArrayRef<uint8_t> key) {
  constexpr size_t kT1Bytes = kRing.n * kT1Bits / 8;
  std::vector<uint8_t> table = shake256(key, kHashBytes);
  for (unsigned row = 0; row < set.k; ++row) {
    std::vector<Poly> polys;
    polys.reserve(set.l + 1);
    for (unsigned column = 0; column < set.l; ++column)
      polys.push_back(matrixEntry(key.take_front(kRhoBytes), row, column));
    Poly t1 = unpack(key.slice(kRhoBytes + (row * kT1Bytes), kT1Bytes), kT1Bits);
    for (int64_t &value : t1)
      value *= 256;
    polys.push_back(transform.apply(t1));
    for (unsigned start = 0; start < kRing.n; start += kPiece)
      for (const Poly &poly : polys)
        for (int64_t value : llvm::ArrayRef(poly).slice(start, kPiece))
          for (unsigned byte = 0; byte < kValueBytes; ++byte)
            table.push_back(static_cast<uint8_t>(value >> (8 * byte)));
  }
  return table;
}

} // namespace nttc::dsa
