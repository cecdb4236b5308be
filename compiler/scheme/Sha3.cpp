#include "compiler/scheme/Sha3.h"

#include "llvm/Support/ErrorHandling.h"

#include <openssl/evp.h>

#include <memory>

namespace nttc {
namespace {

std::vector<uint8_t> digest(const EVP_MD *function, llvm::ArrayRef<uint8_t> input, size_t length) {
  // A build must not depend on how its machine has set OpenSSL up.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX *)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const bool isExtendable = (EVP_MD_get_flags(function) & EVP_MD_FLAG_XOF) != 0;
  std::vector<uint8_t> output(length);
  if (EVP_DigestInit_ex(hash.get(), function, nullptr) != 1 ||
      EVP_DigestUpdate(hash.get(), input.data(), input.size()) != 1 ||
      (isExtendable ? EVP_DigestFinalXOF(hash.get(), output.data(), length)
                    : EVP_DigestFinal_ex(hash.get(), output.data(), nullptr)) != 1)
    llvm::reportFatalInternalError("OpenSSL cannot compute SHA-3");
  return output;
}

} // namespace

std::vector<uint8_t> shake128(llvm::ArrayRef<uint8_t> input, size_t length) {
  return digest(EVP_shake128(), input, length);
}

std::vector<uint8_t> shake256(llvm::ArrayRef<uint8_t> input, size_t length) {
  return digest(EVP_shake256(), input, length);
}

std::vector<uint8_t> sha3Bits256(llvm::ArrayRef<uint8_t> input) {
  return digest(EVP_sha3_256(), input, 32);
}

} // namespace nttc
