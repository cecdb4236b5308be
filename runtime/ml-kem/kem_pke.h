/* K-PKE, the encryption scheme inside ML-KEM (FIPS 203, section 5). */
#ifndef NTTC_NAME_KEM_PKE_H
#define NTTC_NAME_KEM_PKE_H

#include "nttc_name_kem_sampling.h"

typedef struct {
  /* The key comes from `key`, or else from `reader`. */
  const uint8_t *key;
  nttc_name_reader *reader;
  /* The ciphertext is stored at `output`, or compared with `expected`, or else goes to `writer`. */
  uint8_t *output;
  const uint8_t *expected;
  nttc_name_writer *writer;
  void *context;
  /* 0xff once the ciphertext has differed from `expected`. */
  uint8_t differs;
  /* Every row needs NTT(y). `cache` has room for its last KEM_CACHED_POLYS polynomials, packed.
     Without a cache they are sampled again and again, into `spare`. */
  uint8_t *cache;
  nttc_name_poly *spare;
  uint8_t message[KEM_SEED_BYTES];
  nttc_name_kem_workspace work;
} nttc_name_kem_encryption;

/* Expects sigma in `noise_seed`, and rho in its place in `pk`. */
void nttc_name_kem_pke_keypair(nttc_name_kem_workspace *work, uint8_t *pk, uint8_t *sk);

/* The key's bytes from `offset`: in place, or read into `buffer`. Null if the reader fails. */
const uint8_t *nttc_name_kem_read_key(const nttc_name_kem_encryption *job, uint16_t offset,
                                      uint8_t *buffer, uint8_t length);

/* Encrypts `message` with the coins in `noise_seed`. Returns 0, or the error of a callback. */
int nttc_name_kem_pke_encrypt(nttc_name_kem_encryption *job);

/* Leaves the plaintext in `message`. Needs `spare`. */
void nttc_name_kem_pke_decrypt(nttc_name_kem_encryption *job, const uint8_t *ct, const uint8_t *sk);

#endif
