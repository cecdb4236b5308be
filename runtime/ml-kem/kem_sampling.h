/* ML-KEM's two samplers, and the rest that does not depend on where its bytes are kept. */
#ifndef NTTC_NAME_KEM_SAMPLING_H
#define NTTC_NAME_KEM_SAMPLING_H

/* This comes first, since it takes a macro of the public header away. */
#include "nttc_name_kem_parameters.h"

#include "nttc_name_keccak.h"
#include "nttc_name_macros.h"
#include "nttc_name_secret.h"

#include <stdbool.h>
#include <stddef.h>

/* A function that the compiler may merge into its caller, and leaves out if it has none. */
#define MERGEABLE(name) static inline __attribute__((section(".text." #name)))

/* SampleNTT under way: `count` values are there, and the last `unread` bytes are still to be tried.
 */
typedef struct {
  uint8_t unread;
  uint8_t count;
  /* Candidates come in pairs, so one may spill over. */
  nttc_name_coeff values[KEM_BLOCK_VALUES + 1];
  uint8_t bytes[KEM_BLOCK_BYTES];
} kem_entry;

/* Goes on until a block is whole or the bytes run out. Its time depends on rho, which is public. */
void nttc_name_kem_take_candidates(kem_entry *entry);

/* Starts the XOF of an entry of the matrix. */
void nttc_name_kem_start_entry(nttc_name_sponge *sponge, const uint8_t *rho, uint8_t first,
                               uint8_t second);

/* Starts PRF(seed, nonce). */
void nttc_name_kem_start_noise(nttc_name_sponge *sponge, const uint8_t *seed, uint8_t nonce);

/* A piece of SamplePolyCBD with eta2, from the PRF's bytes. */
void nttc_name_kem_next_noise(int8_t *noise, const uint8_t *bytes);

/* r = NTT(SamplePolyCBD(bytes)), with eta1. The bytes may be the start of r. */
void nttc_name_kem_transform_bytes(nttc_name_poly *r, const uint8_t *bytes);

/* The same for PRF(seed, nonce). All of r but its first KEM_NOISE_BYTES may overlap the sponge. */
void nttc_name_kem_transformed_noise(nttc_name_poly *r, nttc_name_sponge *sponge,
                                     const uint8_t *seed, uint8_t nonce);

/* Ends an input, and takes the first 32 bytes of output. */
void nttc_name_kem_finish_hash(nttc_name_sponge *sponge, uint8_t suffix, uint8_t *output);

#endif
