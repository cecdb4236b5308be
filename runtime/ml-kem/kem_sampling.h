/* ML-KEM's two samplers, and the sum of products that the sampled matrix goes straight into. */
#ifndef NTTC_NAME_KEM_SAMPLING_H
#define NTTC_NAME_KEM_SAMPLING_H

/* This comes first, since it takes a macro of the public header away. */
#include "nttc_name_kem_parameters.h"

#include "nttc_name_keccak.h"

/* What blocks are multiplied by. */
enum {
  /* `sum` itself, which the product replaces. */
  KEM_TIMES_SUM,
  /* `factor.poly` or `factor.packed`, and the product is added to `sum`. */
  KEM_TIMES_POLY,
  KEM_TIMES_PACKED,
};

/* What every operation works in. Small members come first, where ldd reaches them. */
typedef struct {
  uint8_t times;
  union {
    const nttc_name_poly *poly;
    const uint8_t *packed;
  } factor;
  uint8_t noise_seed[KEM_SEED_BYTES];
  union {
    uint8_t seed[KEM_SEED_BYTES];
    struct {
      /* Candidates come in pairs, so one may spill over. */
      nttc_name_coeff values[KEM_BLOCK_VALUES + 1];
      uint8_t bytes[KEM_BLOCK_BYTES];
    } block;
    struct {
      int8_t noise[KEM_PIECE_VALUES];
      uint8_t bytes[KEM_PIECE_VALUES / 4 * KEM_ETA1];
    } piece;
  } buffer;
  nttc_name_sponge sponge;
  nttc_name_poly sum;
} nttc_name_kem_workspace;

/* Multiplies `buffer.block.values` into `sum`. */
void nttc_name_kem_multiply_block(nttc_name_kem_workspace *work, uint8_t block);

/* Multiplies SampleNTT(rho, first, second) into `sum`. `rho` may be `buffer.seed`. The time that
   this takes depends on rho, which is public. */
void nttc_name_kem_multiply_entry(nttc_name_kem_workspace *work, const uint8_t *rho, uint8_t first,
                                  uint8_t second);

/* Starts PRF(noise_seed, nonce). Each later call leaves a piece in `buffer.piece.noise`. */
void nttc_name_kem_start_noise(nttc_name_kem_workspace *work, uint8_t nonce);
void nttc_name_kem_next_noise(nttc_name_kem_workspace *work, uint8_t eta);

/* r = NTT(SamplePolyCBD(PRF(noise_seed, nonce))), with eta1. */
void nttc_name_kem_transformed_noise(nttc_name_kem_workspace *work, nttc_name_poly *r,
                                     uint8_t nonce);

#endif
