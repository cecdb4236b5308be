/* The sizes of ML-KEM's parts, and the kernels that nttc compiles for it. The kernels' definitions
   are quoted in nttc_name.S. */
#ifndef NTTC_NAME_KEM_KERNELS_H
#define NTTC_NAME_KEM_KERNELS_H

#include "nttc_name.h"
#include "nttc_name_kem_parameters.h"

enum {
  KEM_SEED_BYTES = 32,
  KEM_POLY_BYTES = 384,
  KEM_VECTOR_BYTES = KEM_K * KEM_POLY_BYTES,
  KEM_U_POLY_BYTES = NTTC_NAME_N / 8 * KEM_DU,
  KEM_U_BYTES = KEM_K * KEM_U_POLY_BYTES,

  /* Products go block by block, so that no entry of the matrix is ever whole in memory. */
  KEM_BLOCKS = NTTC_NAME_N / KEM_BLOCK_VALUES,
  KEM_BLOCK_BYTES = KEM_POLY_BYTES / KEM_BLOCKS,

  /* Noise and ciphertext go piece by piece, for the same reason. */
  KEM_PIECES = NTTC_NAME_N / KEM_PIECE_VALUES,
  KEM_U_PIECE_BYTES = KEM_PIECE_VALUES / 8 * KEM_DU,
  KEM_V_PIECE_BYTES = KEM_PIECE_VALUES / 8 * KEM_DV,
};

/* A `uint8_t *` holds packed values. A `values`, `noise` or `piece` is that block or piece alone.
 */
void nttc_name_kem_pack(uint8_t *r, const nttc_name_poly *a);
void nttc_name_kem_unpack_block(nttc_name_coeff *values, const uint8_t *bytes, uint8_t block);
void nttc_name_kem_find_unreduced(uint8_t *flags, const uint8_t *bytes, uint8_t block);

void nttc_name_kem_mul(nttc_name_poly *r, const nttc_name_coeff *values, const nttc_name_poly *b,
                       uint8_t block);
void nttc_name_kem_mul_add(nttc_name_poly *r, const nttc_name_coeff *values,
                           const nttc_name_poly *b, const nttc_name_poly *sum, uint8_t block);
void nttc_name_kem_mul_packed_add(nttc_name_poly *r, const nttc_name_coeff *values,
                                  const uint8_t *b, const nttc_name_poly *sum, uint8_t block);

void nttc_name_kem_from_noise(nttc_name_poly *r, const int8_t *noise, uint8_t index);
void nttc_name_kem_compress_u(uint8_t *piece, const nttc_name_poly *a, const int8_t *noise,
                              uint8_t index);
void nttc_name_kem_compress_v(uint8_t *piece, const nttc_name_poly *a, const int8_t *noise,
                              const uint8_t *message, uint8_t index);

void nttc_name_kem_decompress_u(nttc_name_poly *r, const uint8_t *u);
void nttc_name_kem_decode(uint8_t *message, const uint8_t *v, const nttc_name_poly *product);

#endif
