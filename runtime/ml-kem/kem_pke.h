/* K-PKE, the encryption scheme inside ML-KEM (FIPS 203, section 5). */
#ifndef NTTC_NAME_KEM_PKE_H
#define NTTC_NAME_KEM_PKE_H

#include "nttc_name_kem_sampling.h"
#include "nttc_name_kem_streams.h"

/* Every row of an encryption needs NTT(y). What is not kept between rows is sampled again. */
enum {
  /* Keeps nothing, and samples into `spare`. */
  KEM_KEEP_NOTHING,
  /* Keeps the last KEM_CACHED_POLYS polynomials in `cache`, packed. */
  KEM_KEEP_IN_CACHE,
  /* The same, and keeps the first in `loan` for the rows of u, if the cache has no room for it. */
  KEM_KEEP_IN_CACHE_AND_LOAN,
};

typedef struct {
  uint8_t keep;
  union {
    nttc_name_poly *spare;
    uint8_t *cache;
  } room;
  /* KEM_POLY_BYTES, which may be the end of the ciphertext that is being written. */
  uint8_t *loan;
} nttc_name_kem_y;

typedef struct {
  nttc_name_kem_source key;
  nttc_name_kem_sink ciphertext;
  nttc_name_kem_y y;
  uint8_t message[KEM_SEED_BYTES];
  nttc_name_kem_workspace work;
} nttc_name_kem_encryption;

/* Expects sigma in `noise_seed`, and rho in its place in `pk`. */
void nttc_name_kem_pke_keypair(nttc_name_kem_workspace *work, uint8_t *pk, uint8_t *sk);

/* Encrypts `message` with the coins in `noise_seed`. Returns 0, or the error of a callback. */
int nttc_name_kem_pke_encrypt(nttc_name_kem_encryption *job);

/* Leaves the plaintext in `message`. */
void nttc_name_kem_pke_decrypt(nttc_name_kem_encryption *job, nttc_name_poly *spare,
                               const uint8_t *ct, const uint8_t *sk);

#endif
