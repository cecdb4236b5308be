#include "nttc_name_kem_pke.h"

#include "nttc_name_macros.h"
#include "nttc_name_secret.h"

#include <stdbool.h>

enum {
  FIRST_CACHED = KEM_K - KEM_CACHED_POLYS,
  /* The rows of an encryption are the k of A transposed, which give u, and t, which gives v. */
  ROW_OF_T = KEM_K,
};

#if NTTC_NAME_EXPORTS_KEYPAIR
SEPARATE(nttc_name_kem_pke_keypair)
void nttc_name_kem_pke_keypair(nttc_name_kem_workspace *work, uint8_t *pk, uint8_t *sk) {
  const uint8_t *const rho = pk + KEM_VECTOR_BYTES;
  uint8_t *s = sk;
  for (uint8_t column = 0; column < KEM_K; ++column, s += KEM_POLY_BYTES) {
    nttc_name_kem_transformed_noise(work, &work->sum, column);
    nttc_name_kem_pack(s, &work->sum);
  }
  work->times = KEM_TIMES_PACKED;
  for (uint8_t row = 0; row < KEM_K; ++row, pk += KEM_POLY_BYTES) {
    nttc_name_kem_transformed_noise(work, &work->sum, KEM_K + row);
    work->factor.packed = sk;
    for (uint8_t column = 0; column < KEM_K; ++column, work->factor.packed += KEM_POLY_BYTES)
      nttc_name_kem_multiply_entry(work, rho, column, row);
    nttc_name_kem_pack(pk, &work->sum);
  }
}
#endif

#if KEM_ENCRYPTS
/* These two multiply one entry of a row into the sum. They return false if a callback fails. */
static bool multiply_entry_of_a(nttc_name_kem_encryption *job, uint8_t row, uint8_t column) {
  const uint8_t *rho =
      nttc_name_kem_read(&job->key, KEM_VECTOR_BYTES, job->work.buffer.seed, KEM_SEED_BYTES);
  if (!rho)
    return false;
  nttc_name_kem_multiply_entry(&job->work, rho, row, column);
  return true;
}

static bool multiply_entry_of_t(nttc_name_kem_encryption *job, uint8_t column) {
  nttc_name_kem_workspace *work = &job->work;
  uint16_t offset = (uint16_t)(column * KEM_POLY_BYTES);
  for (uint8_t block = 0; block < KEM_BLOCKS; ++block, offset += KEM_BLOCK_BYTES) {
    const uint8_t *t =
        nttc_name_kem_read(&job->key, offset, work->buffer.block.bytes, KEM_BLOCK_BYTES);
    if (!t)
      return false;
    nttc_name_kem_unpack_block(work->buffer.block.values, t, block);
    nttc_name_kem_multiply_block(work, block);
  }
  return true;
}

static bool is_cached(uint8_t column) { return FIRST_CACHED == 0 || column != 0; }

/* Whether NTT(y[column]) is at hand while `row` is worked on. The last row of u overwrites a loan.
 */
static bool is_kept(const nttc_name_kem_y *y, uint8_t row, uint8_t column) {
  if (is_cached(column))
    return y->keep != KEM_KEEP_NOTHING;
  return y->keep == KEM_KEEP_IN_CACHE_AND_LOAN && row != ROW_OF_T;
}

static uint8_t *kept_at(const nttc_name_kem_y *y, uint8_t column) {
  if (is_cached(column))
    return y->room.cache + (uint16_t)((column - FIRST_CACHED) * KEM_POLY_BYTES);
  return y->loan;
}

/* Makes NTT(y[column]) the factor. Column 0 starts a row, so it can be sampled in the sum. */
static void choose_factor(nttc_name_kem_encryption *job, uint8_t row, uint8_t column,
                          bool is_in_spare) {
  nttc_name_kem_workspace *work = &job->work;
  if (is_kept(&job->y, row, column)) {
    work->times = KEM_TIMES_PACKED;
    work->factor.packed = kept_at(&job->y, column);
    if (column == 0)
      nttc_name_secret_wipe(&work->sum, sizeof work->sum);
  } else if (column == 0) {
    work->times = KEM_TIMES_SUM;
    nttc_name_kem_transformed_noise(work, &work->sum, column);
  } else {
    work->times = KEM_TIMES_POLY;
    work->factor.poly = job->y.room.spare;
    if (!is_in_spare)
      nttc_name_kem_transformed_noise(work, job->y.room.spare, column);
  }
}

/* Odd rows take the later columns backwards, so that each row begins with the one that the last
   left in `spare`. */
static uint8_t column_at(uint8_t row, uint8_t step) {
  return step != 0 && (row & 1) != 0 ? KEM_K - step : step;
}

/* Its bytes take stack that only the permutation needs, and never at the same time. */
SEPARATE(nttc_name_kem_write_piece)
static bool write_piece(nttc_name_kem_encryption *job, uint8_t row, uint8_t piece) {
  nttc_name_kem_workspace *work = &job->work;
  uint8_t bytes[KEM_U_PIECE_BYTES];
  if (row == ROW_OF_T) {
    nttc_name_kem_compress_v(bytes, &work->sum, work->buffer.piece.noise, job->message, piece);
    return nttc_name_kem_write(&job->ciphertext, bytes, KEM_V_PIECE_BYTES);
  }
  nttc_name_kem_compress_u(bytes, &work->sum, work->buffer.piece.noise, piece);
  return nttc_name_kem_write(&job->ciphertext, bytes, KEM_U_PIECE_BYTES);
}

/* Transforms the sum back, adds its noise, compresses it and writes it. */
static bool write_row(nttc_name_kem_encryption *job, uint8_t row) {
  nttc_name_intt(&job->work.sum);
  nttc_name_kem_start_noise(&job->work, KEM_K + row);
  for (uint8_t piece = 0; piece < KEM_PIECES; ++piece) {
    nttc_name_kem_next_noise(&job->work, KEM_ETA2);
    if (!write_piece(job, row, piece))
      return false;
  }
  return true;
}

SEPARATE(nttc_name_kem_pke_encrypt)
int nttc_name_kem_pke_encrypt(nttc_name_kem_encryption *job) {
#if NTTC_NAME_EXPORTS_ENCAPS || NTTC_NAME_EXPORTS_DECAPS
  for (uint8_t column = 0; column < KEM_K; ++column) {
    if (is_kept(&job->y, 0, column)) {
      nttc_name_kem_transformed_noise(&job->work, &job->work.sum, column);
      nttc_name_kem_pack(kept_at(&job->y, column), &job->work.sum);
    }
  }
#endif
  for (uint8_t row = 0; row <= ROW_OF_T; ++row) {
    /* sum = row . NTT(y) */
    for (uint8_t step = 0; step < KEM_K; ++step) {
      const uint8_t column = column_at(row, step);
      choose_factor(job, row, column, step == 1 && row != 0);
      if (row == ROW_OF_T ? !multiply_entry_of_t(job, column)
                          : !multiply_entry_of_a(job, row, column))
        return NTTC_NAME_ERROR_CALLBACK;
    }
    if (!write_row(job, row))
      return NTTC_NAME_ERROR_CALLBACK;
  }
  return 0;
}
#endif

#if NTTC_NAME_EXPORTS_DECAPS
SEPARATE(nttc_name_kem_pke_decrypt)
void nttc_name_kem_pke_decrypt(nttc_name_kem_encryption *job, nttc_name_poly *spare,
                               const uint8_t *ct, const uint8_t *sk) {
  nttc_name_kem_workspace *work = &job->work;
  work->factor.poly = spare;
  for (uint8_t column = 0; column < KEM_K; ++column, ct += KEM_U_POLY_BYTES) {
    nttc_name_poly *u = column == 0 ? &work->sum : spare;
    nttc_name_kem_decompress_u(u, ct);
    nttc_name_ntt(u);
    work->times = column == 0 ? KEM_TIMES_SUM : KEM_TIMES_POLY;
    for (uint8_t block = 0; block < KEM_BLOCKS; ++block, sk += KEM_BLOCK_BYTES) {
      nttc_name_kem_unpack_block(work->buffer.block.values, sk, block);
      nttc_name_kem_multiply_block(work, block);
    }
  }
  nttc_name_intt(&work->sum);
  nttc_name_kem_decode(job->message, ct, &work->sum);
}
#endif
