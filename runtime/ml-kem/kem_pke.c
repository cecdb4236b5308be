#include "nttc_name_kem_pke.h"

#include "nttc_name_macros.h"
#include "nttc_name_secret.h"

#include <stdbool.h>
#include <stddef.h>

enum {
  FIRST_CACHED = KEM_K - KEM_CACHED_POLYS,
  /* The rows of an encryption are the k of A transposed, which give u, and t, which gives v. */
  ROW_OF_T = KEM_K,
  /* Where y[0] waits in the ciphertext, if the cache has no room for it. */
  BORROWED_OFFSET = NTTC_NAME_CIPHERTEXTBYTES - KEM_POLY_BYTES,
};

SEPARATE(nttc_name_kem_pke_keypair)
void nttc_name_kem_pke_keypair(nttc_name_kem_workspace *work, uint8_t *pk, uint8_t *sk) {
  const uint8_t *const rho = pk + KEM_VECTOR_BYTES;
  uint8_t *s = sk;
  for (uint8_t column = 0; column < KEM_K; ++column, s += KEM_POLY_BYTES) {
    nttc_name_kem_transformed_noise(work, &work->sum, column);
    nttc_name_kem_pack(s, &work->sum);
  }
  for (uint8_t row = 0; row < KEM_K; ++row, pk += KEM_POLY_BYTES) {
    nttc_name_kem_transformed_noise(work, &work->sum, KEM_K + row);
    work->packed_factor = sk;
    for (uint8_t column = 0; column < KEM_K; ++column, work->packed_factor += KEM_POLY_BYTES)
      nttc_name_kem_multiply_entry(work, rho, column, row);
    nttc_name_kem_pack(pk, &work->sum);
  }
}

const uint8_t *nttc_name_kem_read_key(const nttc_name_kem_encryption *job, uint16_t offset,
                                      uint8_t *buffer, uint8_t length) {
  if (job->key)
    return job->key + offset;
  return job->reader(job->context, offset, buffer, length) == 0 ? buffer : NULL;
}

static bool write_piece(nttc_name_kem_encryption *job, uint8_t length) {
  const uint8_t *bytes = job->work.buffer.piece.bytes;
  if (job->expected) {
    /* A ciphertext that is made only to be compared stays secret. */
    job->differs |= nttc_name_secret_differs(job->expected, bytes, length);
    job->expected += length;
    return true;
  }
  nttc_name_declassify(bytes, length);
  if (!job->output)
    return job->writer(job->context, bytes, length) == 0;
  nttc_name_secret_copy(job->output, bytes, length);
  job->output += length;
  return true;
}

/* Multiplies one entry of a row into the sum. */
static bool multiply_entry(nttc_name_kem_encryption *job, uint8_t row, uint8_t column) {
  nttc_name_kem_workspace *work = &job->work;
  if (row != ROW_OF_T) {
    const uint8_t *rho =
        nttc_name_kem_read_key(job, KEM_VECTOR_BYTES, work->buffer.seed, KEM_SEED_BYTES);
    if (rho)
      nttc_name_kem_multiply_entry(work, rho, row, column);
    return rho != NULL;
  }
  uint16_t offset = (uint16_t)(column * KEM_POLY_BYTES);
  for (uint8_t block = 0; block < KEM_BLOCKS; ++block, offset += KEM_BLOCK_BYTES) {
    const uint8_t *t =
        nttc_name_kem_read_key(job, offset, work->buffer.block.bytes, KEM_BLOCK_BYTES);
    if (!t)
      return false;
    nttc_name_kem_unpack_block(work->buffer.block.values, t, block);
    nttc_name_kem_multiply_block(work, block);
  }
  return true;
}

/* Where NTT(y[column]) is kept while `row` is worked on, or null. The end of an output holds y[0]
   until the last row of u overwrites it. */
static uint8_t *kept_factor(const nttc_name_kem_encryption *job, uint8_t row, uint8_t column) {
  if (!job->cache)
    return NULL;
  if (FIRST_CACHED == 0 || column != 0)
    return job->cache + (uint16_t)((column - FIRST_CACHED) * KEM_POLY_BYTES);
  if (!job->output || row == ROW_OF_T)
    return NULL;
  /* `output` has moved past the earlier rows. */
  return job->output + (uint16_t)(BORROWED_OFFSET - row * KEM_U_POLY_BYTES);
}

/* Makes NTT(y[column]) the factor. Column 0 starts a row, so it can be sampled in the sum. */
static void choose_factor(nttc_name_kem_encryption *job, uint8_t row, uint8_t column,
                          bool is_in_spare) {
  nttc_name_kem_workspace *work = &job->work;
  work->packed_factor = kept_factor(job, row, column);
  if (work->packed_factor) {
    if (column == 0)
      nttc_name_secret_wipe(&work->sum, sizeof work->sum);
    return;
  }
  nttc_name_poly *factor = column == 0 ? &work->sum : job->spare;
  if (!is_in_spare)
    nttc_name_kem_transformed_noise(work, factor, column);
  work->factor = factor;
}

/* sum = row . NTT(y). Odd rows take the later columns backwards, so that each row begins with the
   one that the last left in `spare`. */
static bool multiply_row(nttc_name_kem_encryption *job, uint8_t row) {
  for (uint8_t step = 0; step < KEM_K; ++step) {
    const uint8_t column = step != 0 && (row & 1) != 0 ? KEM_K - step : step;
    choose_factor(job, row, column, step == 1 && row != 0);
    if (!multiply_entry(job, row, column))
      return false;
  }
  return true;
}

/* Transforms the sum back, adds its noise, compresses it and writes it. */
static bool write_row(nttc_name_kem_encryption *job, uint8_t row) {
  nttc_name_kem_workspace *work = &job->work;
  uint8_t *const bytes = work->buffer.piece.bytes;
  nttc_name_intt(&work->sum);
  nttc_name_kem_start_noise(work, KEM_K + row);
  for (uint8_t piece = 0; piece < KEM_PIECES; ++piece) {
    nttc_name_kem_next_noise(work, KEM_ETA2);
    if (row == ROW_OF_T)
      nttc_name_kem_compress_v(bytes, &work->sum, work->buffer.piece.noise, job->message, piece);
    else
      nttc_name_kem_compress_u(bytes, &work->sum, work->buffer.piece.noise, piece);
    if (!write_piece(job, row == ROW_OF_T ? KEM_V_PIECE_BYTES : KEM_U_PIECE_BYTES))
      return false;
  }
  return true;
}

SEPARATE(nttc_name_kem_pke_encrypt)
int nttc_name_kem_pke_encrypt(nttc_name_kem_encryption *job) {
  for (uint8_t column = 0; column < KEM_K; ++column) {
    uint8_t *kept = kept_factor(job, 0, column);
    if (kept) {
      nttc_name_kem_transformed_noise(&job->work, &job->work.sum, column);
      nttc_name_kem_pack(kept, &job->work.sum);
    }
  }
  for (uint8_t row = 0; row <= ROW_OF_T; ++row)
    if (!multiply_row(job, row) || !write_row(job, row))
      return NTTC_NAME_ERROR_CALLBACK;
  return 0;
}

SEPARATE(nttc_name_kem_pke_decrypt)
void nttc_name_kem_pke_decrypt(nttc_name_kem_encryption *job, const uint8_t *ct,
                               const uint8_t *sk) {
  nttc_name_kem_workspace *work = &job->work;
  work->packed_factor = NULL;
  for (uint8_t column = 0; column < KEM_K; ++column, ct += KEM_U_POLY_BYTES) {
    nttc_name_poly *u = column == 0 ? &work->sum : job->spare;
    nttc_name_kem_decompress_u(u, ct);
    nttc_name_ntt(u);
    work->factor = u;
    for (uint8_t block = 0; block < KEM_BLOCKS; ++block, sk += KEM_BLOCK_BYTES) {
      nttc_name_kem_unpack_block(work->buffer.block.values, sk, block);
      nttc_name_kem_multiply_block(work, block);
    }
  }
  nttc_name_intt(&work->sum);
  nttc_name_kem_decode(job->message, ct, &work->sum);
}
