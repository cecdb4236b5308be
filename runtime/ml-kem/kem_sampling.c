#include "nttc_name_kem_sampling.h"

#include "nttc_name_macros.h"

SEPARATE(nttc_name_kem_multiply_block)
void nttc_name_kem_multiply_block(nttc_name_kem_workspace *work, uint8_t block) {
  const nttc_name_coeff *values = work->buffer.block.values;
  nttc_name_poly *sum = &work->sum;
  /* A library has only the kernels that its exports need. */
  switch (work->times) {
#if KEM_ENCRYPTS
  case KEM_TIMES_SUM:
    nttc_name_kem_mul(sum, values, sum, block);
    break;
#endif
#if NTTC_NAME_EXPORTS_DECAPS || NTTC_NAME_EXPORTS_ENCAPS_STREAM
  case KEM_TIMES_POLY:
    nttc_name_kem_mul_add(sum, values, work->factor.poly, sum, block);
    break;
#endif
#if NTTC_NAME_EXPORTS_KEYPAIR || NTTC_NAME_EXPORTS_ENCAPS || NTTC_NAME_EXPORTS_DECAPS
  case KEM_TIMES_PACKED:
    nttc_name_kem_mul_packed_add(sum, values, work->factor.packed, sum, block);
    break;
#endif
  }
}

SEPARATE(nttc_name_kem_multiply_entry)
void nttc_name_kem_multiply_entry(nttc_name_kem_workspace *work, const uint8_t *rho, uint8_t first,
                                  uint8_t second) {
  const uint8_t position[2] = {first, second};
  nttc_name_keccak_start(&work->sponge, SHAKE128_RATE);
  nttc_name_keccak_absorb(&work->sponge, rho, KEM_SEED_BYTES);
  nttc_name_keccak_absorb(&work->sponge, position, sizeof position);
  nttc_name_keccak_finish(&work->sponge, SHAKE_SUFFIX);

  nttc_name_coeff *const values = work->buffer.block.values;
  uint8_t *const bytes = work->buffer.block.bytes;
  nttc_name_coeff *next = values;
  for (uint8_t block = 0;;) {
    nttc_name_keccak_squeeze(&work->sponge, bytes, KEM_BLOCK_BYTES);
    for (const uint8_t *triple = bytes; triple != bytes + KEM_BLOCK_BYTES; triple += 3) {
      const uint16_t low = triple[0] | (uint16_t)((triple[1] & 0x0f) << 8);
      const uint16_t high = (uint16_t)(triple[2] * 16) | (uint8_t)(triple[1] >> 4);
      if (low < NTTC_NAME_Q)
        *next++ = low;
      if (high < NTTC_NAME_Q)
        *next++ = high;
      if (next < values + KEM_BLOCK_VALUES)
        continue;
      nttc_name_kem_multiply_block(work, block);
      if (++block == KEM_BLOCKS)
        return;
      values[0] = values[KEM_BLOCK_VALUES];
      next -= KEM_BLOCK_VALUES;
    }
  }
}

SEPARATE(nttc_name_kem_start_noise)
void nttc_name_kem_start_noise(nttc_name_kem_workspace *work, uint8_t nonce) {
  nttc_name_keccak_start(&work->sponge, SHAKE256_RATE);
  nttc_name_keccak_absorb(&work->sponge, work->noise_seed, KEM_SEED_BYTES);
  nttc_name_keccak_absorb(&work->sponge, &nonce, 1);
  nttc_name_keccak_finish(&work->sponge, SHAKE_SUFFIX);
}

static void binomial_2(int8_t *noise, const uint8_t *bytes) {
  for (uint8_t count = KEM_PIECE_VALUES / 2; count != 0; --count) {
    const uint8_t byte = *bytes++;
    /* Each field of two bits now counts its ones. */
    const uint8_t ones = (uint8_t)(byte - ((uint8_t)(byte >> 1) & 0x55));
    const uint8_t plus_two = (uint8_t)((ones & 0x33) + 0x22 - ((uint8_t)(ones >> 2) & 0x33));
    *noise++ = (int8_t)((plus_two & 0x0f) - 2);
    *noise++ = (int8_t)((uint8_t)(plus_two >> 4) - 2);
  }
}

/* The ones among bits 0 to 2, less those among bits 3 to 5. */
static inline __attribute__((always_inline)) int8_t difference_of_threes(uint8_t bits) {
  const uint8_t half = bits >> 1;
  const uint8_t ones = (uint8_t)((bits & 9) + (half & 9) + ((uint8_t)(half >> 1) & 9));
  return (int8_t)((ones & 3) - (uint8_t)(ones >> 3));
}

static void binomial_3(int8_t *noise, const uint8_t *bytes) {
  for (uint8_t count = KEM_PIECE_VALUES / 4; count != 0; --count) {
    const uint8_t first = *bytes++;
    const uint8_t second = *bytes++;
    const uint8_t third = *bytes++;
    *noise++ = difference_of_threes(first);
    *noise++ = difference_of_threes((uint8_t)(first >> 6) | (uint8_t)(second << 2));
    *noise++ = difference_of_threes((uint8_t)(second >> 4) | (uint8_t)(third << 4));
    *noise++ = difference_of_threes(third >> 2);
  }
}

SEPARATE(nttc_name_kem_next_noise)
void nttc_name_kem_next_noise(nttc_name_kem_workspace *work, uint8_t eta) {
  const uint8_t length = (uint8_t)(eta * (KEM_PIECE_VALUES / 4));
  nttc_name_keccak_squeeze(&work->sponge, work->buffer.piece.bytes, length);
  if (KEM_ETA1 == 3 && eta == 3)
    binomial_3(work->buffer.piece.noise, work->buffer.piece.bytes);
  else
    binomial_2(work->buffer.piece.noise, work->buffer.piece.bytes);
}

SEPARATE(nttc_name_kem_transformed_noise)
void nttc_name_kem_transformed_noise(nttc_name_kem_workspace *work, nttc_name_poly *r,
                                     uint8_t nonce) {
  nttc_name_kem_start_noise(work, nonce);
  for (uint8_t piece = 0; piece < KEM_PIECES; ++piece) {
    nttc_name_kem_next_noise(work, KEM_ETA1);
    nttc_name_kem_from_noise(r, work->buffer.piece.noise, piece);
  }
  nttc_name_ntt(r);
}
