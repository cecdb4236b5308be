#include "compiler/scheme/ml-kem/PinnedKey.h"

#include "compiler/input/Words.h"
#include "compiler/scheme/PublicKey.h"
#include "compiler/scheme/Sha3.h"

#include "llvm/Support/FormatVariadic.h"

namespace nttc::kem {
namespace {

std::vector<int64_t> unpack(llvm::ArrayRef<uint8_t> bytes) {
  std::vector<int64_t> values;
  for (size_t at = 0; at + 3 <= bytes.size(); at += 3) {
    values.push_back(bytes[at] | ((bytes[at + 1] & 15) << 8));
    values.push_back((bytes[at + 1] >> 4) | (bytes[at + 2] << 4));
  }
  return values;
}

/// SampleNTT of FIPS 203.
std::vector<int64_t> sampleEntry(llvm::ArrayRef<uint8_t> rho, uint8_t first, uint8_t second) {
  std::vector<uint8_t> seed = rho.vec();
  seed.insert(seed.end(), {first, second});
  std::vector<int64_t> values;
  for (size_t length = kPackedPolyBytes; values.size() < kRing.n; length *= 2) {
    values = unpack(shake128(seed, length));
    std::erase_if(values, [](int64_t value) { return value >= kRing.q; });
  }
  values.resize(kRing.n);
  return values;
}

} // namespace

std::vector<uint8_t> PinnedKey::seeds() const {
  std::vector<uint8_t> table = sha3Bits256(bytes);
  llvm::append_range(table, llvm::ArrayRef(bytes).take_back(kSeedBytes));
  return table;
}

std::vector<uint8_t> PinnedKey::table(unsigned polys) const {
  std::vector<uint8_t> table;
  std::vector<int64_t> values = rows.back();
  for (const std::vector<int64_t> &row : llvm::drop_end(rows))
    llvm::append_range(values, row);
  for (int64_t value : llvm::ArrayRef(values).take_front(size_t{polys} * kRing.n))
    table.insert(table.end(), {static_cast<uint8_t>(value), static_cast<uint8_t>(value >> 8)});
  return table;
}

std::optional<PinnedKey> readPinnedKey(KeyReader &keys, const ParameterSet &set) {
  std::optional<std::vector<uint8_t>> bytes = readPublicKey(keys, set.keyFormat());
  if (!bytes)
    return std::nullopt;
  const std::vector<int64_t> t = unpack(llvm::ArrayRef(*bytes).drop_back(kSeedBytes));
  if (auto large = llvm::find_if(t, [](int64_t value) { return value >= kRing.q; });
      large != t.end()) {
    keys.fail(kPublicKeyKey,
              llvm::formatv(
                  "{0} is malformed: its value {1} is {2}, and FIPS 203 takes only values "
                  "below {3}",
                  quote(keys.text(kPublicKeyKey).value_or("")), large - t.begin(), *large, kRing.q),
              "the file is damaged, or is no ML-KEM key: export the public key again");
    return std::nullopt;
  }
  PinnedKey key{.bytes = *bytes, .rows = std::vector<std::vector<int64_t>>(set.k)};
  for (unsigned row = 0; row < set.k; ++row)
    for (unsigned column = 0; column < set.k; ++column)
      llvm::append_range(key.rows[row],
                         sampleEntry(llvm::ArrayRef(*bytes).take_back(kSeedBytes), row, column));
  key.rows.push_back(t);
  return key;
}

} // namespace nttc::kem
