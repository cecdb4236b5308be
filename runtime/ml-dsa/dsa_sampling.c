/* The challenge and the matrix (FIPS 204, algorithms 29, 30 and 32). */

#include "nttc_name_dsa.h"

#include <string.h>

enum { SIGN_BYTES = 8 };

SEPARATE(nttc_name_dsa_sample_challenge)
void nttc_name_dsa_sample_challenge(nttc_name_dsa_job *job, int8_t *c) {
  nttc_name_sig_hash *hash = &job->as.summing.hash;
  nttc_name_keccak_start(&hash->sponge, SHAKE256_RATE);
  nttc_name_sig_read(job->request, &job->request->sig, 0, hash->bytes, DSA_COMMITMENT_BYTES);
  nttc_name_keccak_absorb(&hash->sponge, hash->bytes, DSA_COMMITMENT_BYTES);
  nttc_name_keccak_finish(&hash->sponge, SHAKE_SUFFIX);

  nttc_name_keccak_squeeze(&hash->sponge, hash->bytes, SIGN_BYTES);
  memset(c, 0, NTTC_NAME_N);
  for (uint8_t placed = 0; placed < DSA_TAU;) {
    nttc_name_keccak_squeeze(&hash->sponge, hash->bytes + SIGN_BYTES, 1);
    const uint8_t i = (uint8_t)(NTTC_NAME_N - DSA_TAU + placed);
    const uint8_t j = hash->bytes[SIGN_BYTES];
    if (j > i)
      continue;
    c[i] = c[j];
    c[j] = hash->bytes[placed / 8] & 1 ? 32 : -32;
    hash->bytes[placed++ / 8] >>= 1;
  }
}

#if SIG_TAKES_KEYS
SEPARATE(nttc_name_dsa_start_entry)
void nttc_name_dsa_start_entry(nttc_name_dsa_job *job, uint8_t column) {
  nttc_name_sig_hash *hash = &job->as.summing.hash;
  nttc_name_keccak_start(&hash->sponge, SHAKE128_RATE);
  nttc_name_sig_read(job->request, &job->request->pk, 0, hash->bytes, DSA_RHO_BYTES);
  hash->bytes[DSA_RHO_BYTES] = column;
  hash->bytes[DSA_RHO_BYTES + 1] = job->row;
  nttc_name_keccak_absorb(&hash->sponge, hash->bytes, DSA_RHO_BYTES + 2);
  nttc_name_keccak_finish(&hash->sponge, SHAKE_SUFFIX);
}

/* Takes the top bit off the chunk's last `missing` bytes of candidates, and drops those of q or
   more. Returns how many bytes are missing then. */
SEPARATE(nttc_name_dsa_keep_candidates)
static uint8_t keep_candidates(uint8_t *chunk, uint8_t missing) {
  uint8_t *next = chunk + DSA_CHUNK_BYTES - missing;
  uint8_t left = missing;
  do {
    const uint8_t top = next[2] & 0x7f;
    next[2] = top;
    left -= DSA_VALUE_BYTES;
    if (top == (uint8_t)(NTTC_NAME_Q >> 16) &&
        (uint16_t)((uint16_t)next[1] << 8 | next[0]) >= (uint16_t)NTTC_NAME_Q)
      memmove(next, next + DSA_VALUE_BYTES, left);
    else
      next += DSA_VALUE_BYTES;
  } while (left != 0);
  return (uint8_t)(chunk + DSA_CHUNK_BYTES - next);
}

SEPARATE(nttc_name_dsa_next_chunk)
void nttc_name_dsa_next_chunk(nttc_name_sig_hash *hash) {
  for (uint8_t missing = DSA_CHUNK_BYTES; missing != 0;
       missing = keep_candidates(hash->bytes, missing))
    nttc_name_keccak_squeeze(&hash->sponge, hash->bytes + DSA_CHUNK_BYTES - missing, missing);
}
#endif
