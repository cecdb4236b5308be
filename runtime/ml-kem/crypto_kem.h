/* Optional: ML-KEM under the usual names. A source file can include this for one library only.

   You supply `randombytes`, which fills its buffer from a cryptographic source and returns 0. If it
   returns anything else, so does the function that called it, with its outputs zeroed. */
#ifndef NTTC_NAME_CRYPTO_KEM_H
#define NTTC_NAME_CRYPTO_KEM_H

#include "nttc_name.h"
#include "nttc_name_secret.h"

#include <stddef.h>

#define CRYPTO_ALGNAME NTTC_NAME_ALGNAME
#define CRYPTO_PUBLICKEYBYTES NTTC_NAME_PUBLICKEYBYTES
#define CRYPTO_SECRETKEYBYTES NTTC_NAME_SECRETKEYBYTES
#define CRYPTO_CIPHERTEXTBYTES NTTC_NAME_CIPHERTEXTBYTES
#define CRYPTO_BYTES NTTC_NAME_BYTES

#ifdef __cplusplus
extern "C" {
#endif

int randombytes(uint8_t *output, size_t length);

static inline int crypto_kem_keypair(uint8_t *pk, uint8_t *sk) {
  uint8_t seed[64];
  int status = randombytes(seed, sizeof seed);
  if (status == 0) {
    status = nttc_name_keypair(pk, sk, seed);
  } else {
    nttc_name_secret_wipe(pk, CRYPTO_PUBLICKEYBYTES);
    nttc_name_secret_wipe(sk, CRYPTO_SECRETKEYBYTES);
  }
  nttc_name_secret_wipe(seed, sizeof seed);
  return status;
}

static inline int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
  /* The secret takes the place of its seed. */
  const int status = randombytes(ss, CRYPTO_BYTES);
  if (status == 0)
    return nttc_name_encaps(ct, ss, pk, ss);
  nttc_name_secret_wipe(ct, CRYPTO_CIPHERTEXTBYTES);
  nttc_name_secret_wipe(ss, CRYPTO_BYTES);
  return status;
}

static inline int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
  return nttc_name_decaps(ss, ct, sk);
}

#ifdef __cplusplus
}
#endif

#endif
