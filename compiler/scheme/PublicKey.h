// The key that `public_key` under [scheme] pins, for any scheme.
#pragma once

#include "compiler/spec/SchemeKeys.h"

namespace nttc {

/// For `SchemeFamily::keys`.
constexpr const char *kPublicKeyKey = "scheme.public_key";

/// The key's bytes as its standard encodes them, from a file that holds those alone, or a
/// SubjectPublicKeyInfo as PEM or DER. Empty if the spec pins no key, or with an error in `keys`.
/// What the bytes hold is the scheme's to check.
std::optional<std::vector<uint8_t>> readPublicKey(KeyReader &keys, const KeyFormat &format);

} // namespace nttc
