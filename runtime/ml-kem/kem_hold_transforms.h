/* The fastest way to hold a product of a matrix and a vector: the sum as a polynomial, and the last
   KEM_CACHED transforms of the vector packed. That is all of them, or all but the first, which can
   be made again in the sum as a row begins.

   nttc_name_kem_pke.h lists what each such header defines. */

enum { FIRST_CACHED = KEM_K - KEM_CACHED, KEM_CACHE_BYTES = KEM_CACHED * KEM_POLY_BYTES };

#define MULTIPLIES_IN_SUM (KEM_DECAPSULATES || (KEM_ENCAPSULATES && KEM_CACHED < KEM_K))

/* Small members come first, where ldd reaches them. */
typedef struct {
  kem_io io;
  uint8_t *message;
  uint8_t *cache;
  /* Null, or room for the first transform until the row of t. It may be the end of the ciphertext
     that is being written. */
  uint8_t *loan;
  /* Null if the factor is in the sum, which the product then replaces. */
  const uint8_t *factor;
  uint8_t noise_seed[KEM_SEED_BYTES];
  nttc_name_sponge sponge;
  nttc_name_poly sum;
} kem_job;

#define BORROW_SPONGE(job) nttc_name_sponge *const sponge = &(job)->sponge
#define open_job(job) ((job)->sponge.stack_floor = UINT16_MAX)
#define stack_floor_of(job) ((job)->sponge.stack_floor)
#define sum_as_poly(job) (&(job)->sum)
#define packed_factor(job) ((job)->factor)

/* `bytes` may start KEM_POLY_BYTES / 3 * 2 below the polynomial, or lower. */
SEPARATE(pack) static void pack(uint8_t *bytes, const nttc_name_poly *a) {
  nttc_name_kem_pack(bytes, a, 0);
  nttc_name_kem_pack(bytes + KEM_POLY_BYTES / 2, a, 1);
}

MERGEABLE(kept_at) uint8_t *kept_at(const kem_job *job, uint8_t column) {
  if (FIRST_CACHED != 0 && column == 0)
    return job->loan;
  return job->cache + (uint16_t)((column - FIRST_CACHED) * KEM_POLY_BYTES);
}

MERGEABLE(transform_in_sum) void transform_in_sum(kem_job *job, uint8_t nonce) {
  nttc_name_kem_transformed_noise(&job->sum, &job->sponge, job->noise_seed, nonce);
}

SEPARATE(keep_vector) static void keep_vector(kem_job *job) {
  for (uint8_t column = 0; column < KEM_K; ++column) {
    uint8_t *const place = kept_at(job, column);
    if (place) {
      transform_in_sum(job, column);
      pack(place, &job->sum);
    }
  }
}

#if KEM_IS_PINNED && KEM_HAS_ROW_KERNELS
#define HAS_OWN_ROWS 1

/* The key is in the kernels, as their constants. */
MERGEABLE(multiply_row) void multiply_row(kem_job *job, uint8_t row) {
  nttcHook();
  if (row == 0)
    nttc_name_kem_row0(&job->sum, job->cache);
  else if (row == 1)
    nttc_name_kem_row1(&job->sum, job->cache);
  else if (row == 2)
    nttc_name_kem_row2(&job->sum, job->cache);
#if KEM_K >= 3
  else if (row == 3)
    nttc_name_kem_row3(&job->sum, job->cache);
#endif
#if KEM_K >= 4
  else
    nttc_name_kem_row4(&job->sum, job->cache);
#endif
}

#else
#define HAS_OWN_ROWS 0

MERGEABLE(choose_factor) void choose_factor(kem_job *job, uint8_t column) {
  job->factor = kept_at(job, column);
}

MERGEABLE(begin_row) void begin_row(kem_job *job, uint8_t row) {
  if (row == KEM_ROW_OF_T)
    job->loan = NULL;
  if (kept_at(job, 0))
    nttc_name_secret_wipe(&job->sum, sizeof job->sum);
  else
    transform_in_sum(job, 0);
}

static inline __attribute__((always_inline)) void
multiply_block(kem_job *job, const nttc_name_coeff *values, uint8_t block) {
#if MULTIPLIES_IN_SUM
  if (!job->factor)
    nttc_name_kem_mul(&job->sum, values, &job->sum, block);
  else
#endif
    nttc_name_kem_mul_packed_add(&job->sum, values, job->factor, &job->sum, block);
}
#endif

#if KEM_MAKES_KEYS
#define begin_with_noise transform_in_sum

MERGEABLE(packed_sum) const uint8_t *packed_sum(kem_job *job) {
  pack(job->io.second.next, &job->sum);
  return job->io.second.next;
}
#endif

#if KEM_DECAPSULATES
/* Decryption is over before encryption needs the cache. */
MERGEABLE(room_for_factor) nttc_name_poly *room_for_factor(kem_job *job, uint8_t column) {
  return column == 0 ? &job->sum : (nttc_name_poly *)(job->cache + KEM_POLY_BYTES / 3 * 2);
}

MERGEABLE(adopt_factor) void adopt_factor(kem_job *job, uint8_t column) {
  job->factor = column == 0 ? NULL : job->cache;
  if (column != 0)
    pack(job->cache, room_for_factor(job, column));
}
#endif

typedef struct {
  kem_job job;
  uint8_t message[KEM_SEED_BYTES];
  uint8_t cache[KEM_CACHE_BYTES];
} kem_encryption;

/* `ct` is where the ciphertext goes, if anywhere. */
MERGEABLE(open_encryption) void open_encryption(kem_encryption *memory, uint8_t *ct) {
  kem_job *const job = &memory->job;
  job->io.second.next = ct;
  job->io.compares = false;
  job->message = memory->message;
  job->cache = memory->cache;
  job->loan = ct ? ct + (NTTC_NAME_CIPHERTEXTBYTES - KEM_POLY_BYTES) : NULL;
  open_job(job);
}
