/* ML-KEM (FIPS 203, sections 6 and 7).

   An operation is three functions. The public one sees that the stack has room. The next only holds
   the memory, has the third do the work, and wipes both that memory and the stack below it. So
   whatever the compiler spills is wiped too. */

#include "nttc_name_kem_pke.h"
#include "nttc_name_macros.h"
#include "nttc_name_secret.h"
#include "nttc_name_stack.h"

#include <stddef.h>

/* A secret key is NTT(s), the public key, its hash, and the rejection seed z. */
enum {
  SK_PUBLIC_KEY = KEM_VECTOR_BYTES,
  SK_HASH = SK_PUBLIC_KEY + NTTC_NAME_PUBLICKEYBYTES,
  SK_Z = SK_HASH + KEM_SEED_BYTES,
  KEM_SECRET_BYTES = 32,
  KEM_CACHE_BYTES = KEM_CACHED_POLYS * KEM_POLY_BYTES,
};

/* `memory` holds `work`. */
static void wipe_traces(const nttc_name_kem_workspace *work, void *memory, uint16_t length) {
  const uint16_t floor = work->sponge.stack_floor;
  nttc_name_secret_wipe(memory, length);
  nttc_name_secret_wipe_stack_to(floor);
}

/* Ends an input, and takes the first 32 bytes of output. */
static void finish_hash(nttc_name_sponge *sponge, uint8_t suffix, uint8_t *output) {
  nttc_name_keccak_finish(sponge, suffix);
  nttc_name_keccak_squeeze(sponge, output, KEM_SEED_BYTES);
}

#if NTTC_NAME_EXPORTS_KEYPAIR || NTTC_NAME_EXPORTS_DECAPS
static void hash_public_key(nttc_name_sponge *sponge, uint8_t *hash, const uint8_t *pk) {
  nttc_name_keccak_start(sponge, SHA3_256_RATE);
  nttc_name_keccak_absorb(sponge, pk, NTTC_NAME_PUBLICKEYBYTES);
  finish_hash(sponge, SHA3_SUFFIX, hash);
}
#endif

#if KEM_ENCRYPTS
/* (secret, coins) = G(message, hash). */
static void derive_secret(nttc_name_kem_encryption *job, uint8_t *secret, const uint8_t *hash) {
  nttc_name_sponge *sponge = &job->work.sponge;
  nttc_name_keccak_start(sponge, SHA3_512_RATE);
  nttc_name_keccak_absorb(sponge, job->message, KEM_SEED_BYTES);
  nttc_name_keccak_absorb(sponge, hash, KEM_SEED_BYTES);
  finish_hash(sponge, SHA3_SUFFIX, secret);
  nttc_name_keccak_squeeze(sponge, job->work.noise_seed, KEM_SEED_BYTES);
}
#endif

#if NTTC_NAME_EXPORTS_KEYPAIR
SEPARATE(nttc_name_kem_make_keys)
static void make_keys(nttc_name_kem_workspace *work, uint8_t *pk, uint8_t *sk,
                      const uint8_t *seed) {
  const uint8_t rank = KEM_K;
  uint8_t *const rho = pk + KEM_VECTOR_BYTES;
  nttc_name_keccak_start(&work->sponge, SHA3_512_RATE);
  nttc_name_keccak_absorb(&work->sponge, seed, KEM_SEED_BYTES);
  nttc_name_keccak_absorb(&work->sponge, &rank, 1);
  nttc_name_keccak_finish(&work->sponge, SHA3_SUFFIX);
  nttc_name_secret_copy(sk + SK_Z, seed + KEM_SEED_BYTES, KEM_SEED_BYTES);
  nttc_name_keccak_squeeze(&work->sponge, rho, KEM_SEED_BYTES);
  nttc_name_keccak_squeeze(&work->sponge, work->noise_seed, KEM_SEED_BYTES);
  nttc_name_declassify(rho, KEM_SEED_BYTES);

  nttc_name_kem_pke_keypair(work, pk, sk);
  nttc_name_declassify(pk, KEM_VECTOR_BYTES);
  nttc_name_secret_copy(sk + SK_PUBLIC_KEY, pk, NTTC_NAME_PUBLICKEYBYTES);
  hash_public_key(&work->sponge, sk + SK_HASH, pk);
}

SEPARATE(nttc_name_kem_keypair_in_frame)
static int keypair_in_frame(uint8_t *pk, uint8_t *sk, const uint8_t *seed) {
  nttc_name_kem_workspace work;
  work.sponge.stack_floor = UINT16_MAX;
  make_keys(&work, pk, sk, seed);
  wipe_traces(&work, &work, sizeof work);
  return 0;
}

SEPARATE(nttc_name_keypair)
int nttc_name_keypair(uint8_t *pk, uint8_t *sk, const uint8_t seed[64]) {
  if (stack_is_short_of(NTTC_NAME_KEYPAIR_STACK_BYTES))
    return nttc_name_stack_refuse(pk, NTTC_NAME_PUBLICKEYBYTES, sk, NTTC_NAME_SECRETKEYBYTES);
  return keypair_in_frame(pk, sk, seed);
}
#endif

#if NTTC_NAME_EXPORTS_ENCAPS || NTTC_NAME_EXPORTS_ENCAPS_STREAM
/* The modulus check of section 7.2. The same reading leaves the key's hash in `buffer.seed`. */
SEPARATE(nttc_name_kem_check_and_hash_key)
static int check_and_hash_key(nttc_name_kem_encryption *job) {
  nttc_name_kem_workspace *work = &job->work;
  nttc_name_keccak_start(&work->sponge, SHA3_256_RATE);
  for (uint16_t offset = 0; offset < KEM_VECTOR_BYTES; offset += KEM_BLOCK_BYTES) {
    const uint8_t *t =
        nttc_name_kem_read(&job->key, offset, work->buffer.block.bytes, KEM_BLOCK_BYTES);
    if (!t)
      return NTTC_NAME_ERROR_CALLBACK;
    uint8_t flags[KEM_BLOCK_VALUES / 8];
    nttc_name_kem_find_unreduced(flags, t, 0);
    for (uint8_t i = 0; i < (uint8_t)sizeof flags; ++i)
      if (flags[i] != 0)
        return NTTC_NAME_ERROR_INVALID_KEY;
    nttc_name_keccak_absorb(&work->sponge, t, KEM_BLOCK_BYTES);
  }
  const uint8_t *rho =
      nttc_name_kem_read(&job->key, KEM_VECTOR_BYTES, work->buffer.seed, KEM_SEED_BYTES);
  if (!rho)
    return NTTC_NAME_ERROR_CALLBACK;
  nttc_name_keccak_absorb(&work->sponge, rho, KEM_SEED_BYTES);
  finish_hash(&work->sponge, SHA3_SUFFIX, work->buffer.seed);
  return 0;
}

SEPARATE(nttc_name_kem_encapsulate)
static int encapsulate(nttc_name_kem_encryption *job, uint8_t *ss, const uint8_t *seed) {
  int status = check_and_hash_key(job);
  if (status == 0) {
    nttc_name_secret_copy(job->message, seed, KEM_SEED_BYTES);
    derive_secret(job, ss, job->work.buffer.seed);
    status = nttc_name_kem_pke_encrypt(job);
  }
  if (status != 0)
    nttc_name_secret_wipe(ss, KEM_SECRET_BYTES);
  return status;
}
#endif

#if NTTC_NAME_EXPORTS_ENCAPS
SEPARATE(nttc_name_kem_encaps_in_frame)
static int encaps_in_frame(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *seed) {
  struct {
    nttc_name_kem_encryption job;
    uint8_t cache[KEM_CACHE_BYTES];
  } memory;
  memory.job.key.kind = KEM_FROM_MEMORY;
  memory.job.key.from.memory = pk;
  memory.job.ciphertext.kind = KEM_TO_MEMORY;
  memory.job.ciphertext.to.memory = ct;
  memory.job.y.keep = KEM_KEEP_IN_CACHE_AND_LOAN;
  memory.job.y.room.cache = memory.cache;
  memory.job.y.loan = ct + (NTTC_NAME_CIPHERTEXTBYTES - KEM_POLY_BYTES);
  memory.job.work.sponge.stack_floor = UINT16_MAX;
  const int status = encapsulate(&memory.job, ss, seed);
  if (status != 0)
    nttc_name_secret_wipe(ct, NTTC_NAME_CIPHERTEXTBYTES);
  wipe_traces(&memory.job.work, &memory, sizeof memory);
  return status;
}

SEPARATE(nttc_name_encaps)
int nttc_name_encaps(uint8_t *ct, uint8_t ss[32], const uint8_t *pk, const uint8_t seed[32]) {
  if (stack_is_short_of(NTTC_NAME_ENCAPS_STACK_BYTES))
    return nttc_name_stack_refuse(ct, NTTC_NAME_CIPHERTEXTBYTES, ss, KEM_SECRET_BYTES);
  return encaps_in_frame(ct, ss, pk, seed);
}
#endif

#if NTTC_NAME_EXPORTS_ENCAPS_STREAM
SEPARATE(nttc_name_kem_encaps_stream_in_frame)
static int encaps_stream_in_frame(nttc_name_writer *ct, uint8_t *ss, nttc_name_reader *pk,
                                  void *context, const uint8_t *seed) {
  struct {
    nttc_name_kem_encryption job;
    nttc_name_poly spare;
  } memory;
  memory.job.key.kind = KEM_FROM_READER;
  memory.job.key.from.reader.read = pk;
  memory.job.key.from.reader.context = context;
  memory.job.ciphertext.kind = KEM_TO_WRITER;
  memory.job.ciphertext.to.writer.write = ct;
  memory.job.ciphertext.to.writer.context = context;
  memory.job.y.keep = KEM_KEEP_NOTHING;
  memory.job.y.room.spare = &memory.spare;
  memory.job.work.sponge.stack_floor = UINT16_MAX;
  const int status = encapsulate(&memory.job, ss, seed);
  wipe_traces(&memory.job.work, &memory, sizeof memory);
  return status;
}

SEPARATE(nttc_name_encaps_stream)
int nttc_name_encaps_stream(nttc_name_writer *ct, uint8_t ss[32], nttc_name_reader *pk,
                            void *context, const uint8_t seed[32]) {
  if (stack_is_short_of(NTTC_NAME_ENCAPS_STREAM_STACK_BYTES))
    return nttc_name_stack_refuse(ss, KEM_SECRET_BYTES, NULL, 0);
  return encaps_stream_in_frame(ct, ss, pk, context, seed);
}
#endif

#if NTTC_NAME_EXPORTS_DECAPS
typedef struct {
  nttc_name_kem_encryption job;
  uint8_t secret[KEM_SECRET_BYTES];
  /* Decryption is over before encryption begins. */
  union {
    nttc_name_poly spare;
    uint8_t cache[KEM_CACHE_BYTES];
  } shared;
} decapsulation;

SEPARATE(nttc_name_kem_decapsulate)
static int decapsulate(decapsulation *memory, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
  nttc_name_kem_encryption *job = &memory->job;
  nttc_name_sponge *sponge = &job->work.sponge;

  /* The hash check of section 7.3. */
  nttc_name_declassify(sk + SK_PUBLIC_KEY, SK_Z - SK_PUBLIC_KEY);
  hash_public_key(sponge, job->message, sk + SK_PUBLIC_KEY);
  if (nttc_name_secret_differs(job->message, sk + SK_HASH, KEM_SEED_BYTES) != 0) {
    nttc_name_secret_wipe(ss, KEM_SECRET_BYTES);
    return NTTC_NAME_ERROR_INVALID_KEY;
  }

  nttc_name_kem_pke_decrypt(job, &memory->shared.spare, ct, sk);
  derive_secret(job, memory->secret, sk + SK_HASH);
  job->key.kind = KEM_FROM_MEMORY;
  job->key.from.memory = sk + SK_PUBLIC_KEY;
  job->ciphertext.kind = KEM_TO_COMPARISON;
  job->ciphertext.to.comparison.expected = ct;
  job->ciphertext.to.comparison.differs = 0;
  job->y.keep = KEM_KEEP_IN_CACHE;
  job->y.room.cache = memory->shared.cache;
  nttc_name_kem_pke_encrypt(job);

  /* Implicit rejection: a ciphertext that does not come out again gets the secret J(z, ct). */
  nttc_name_keccak_start(sponge, SHAKE256_RATE);
  nttc_name_keccak_absorb(sponge, sk + SK_Z, KEM_SEED_BYTES);
  nttc_name_keccak_absorb(sponge, ct, NTTC_NAME_CIPHERTEXTBYTES);
  finish_hash(sponge, SHAKE_SUFFIX, job->message);
  const uint8_t differs = job->ciphertext.to.comparison.differs;
  nttc_name_secret_select(memory->secret, job->message, KEM_SECRET_BYTES, differs);
  nttc_name_secret_copy(ss, memory->secret, KEM_SECRET_BYTES);
  return 0;
}

SEPARATE(nttc_name_kem_decaps_in_frame)
static int decaps_in_frame(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
  decapsulation memory;
  memory.job.work.sponge.stack_floor = UINT16_MAX;
  const int status = decapsulate(&memory, ss, ct, sk);
  wipe_traces(&memory.job.work, &memory, sizeof memory);
  return status;
}

SEPARATE(nttc_name_decaps)
int nttc_name_decaps(uint8_t ss[32], const uint8_t *ct, const uint8_t *sk) {
  if (stack_is_short_of(NTTC_NAME_DECAPS_STACK_BYTES))
    return nttc_name_stack_refuse(ss, KEM_SECRET_BYTES, NULL, 0);
  return decaps_in_frame(ss, ct, sk);
}
#endif
