#include "kem_crypto_kem.h"

uint8_t entropy[64];
int entropy_status;

int randombytes(uint8_t *output, size_t length) {
  for (size_t i = 0; i < length; ++i)
    output[i] = entropy[i];
  return entropy_status;
}

int kem_usual_keypair(uint8_t *pk, uint8_t *sk) { return crypto_kem_keypair(pk, sk); }

int kem_usual_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
  return crypto_kem_enc(ct, ss, pk);
}

int kem_usual_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
  return crypto_kem_dec(ss, ct, sk);
}
