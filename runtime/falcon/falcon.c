/* Verification in Falcon, round 3 (algorithm 16 of its specification). A signature holds if
   s2 and s1 = HashToPoint(nonce, message) - s2 h are short together. */

#include "nttc_name_falcon.h"

enum { VALUES_IN_LANE = KECCAK_LANE_BYTES / 2, CHUNKS = NTTC_NAME_N / FALCON_CHUNK };

/* HashToPoint takes the 16-bit values below 5q. */
#define CANDIDATE_LIMIT (5U * NTTC_NAME_Q)

typedef struct {
  /* The squared norm so far. */
  uint32_t norm;
  nttc_name_coeff s[NTTC_NAME_N];
  union {
    nttc_name_sig_hash hash;
    uint16_t point[SIG_BUFFER_BYTES / 2];
  } out;
} job;

/* Leaves the transform of s2, and its norm. */
SEPARATE(nttc_name_falcon_take_signature)
static bool take_signature(nttc_name_sig_request *request, job *work) {
  if (!nttc_name_falcon_decode_signature(request, work->s))
    return false;
  work->norm = nttc_name_falcon_norm(work->s);
  if (work->norm > FALCON_NORM_BOUND)
    return false;
  nttcHook();
  nttc_name_falcon_ntt(work->s, work->s);
  nttcHook();
  return true;
}

/* Takes the candidates from `next` on in the order of their bytes, and keeps those in range. */
SEPARATE(nttc_name_falcon_keep_candidates)
static uint8_t keep_candidates(uint16_t *next, uint8_t count) {
  uint16_t *kept = next;
  uint8_t taken = count;
  do {
    const uint16_t value = __builtin_bswap16(*next++);
    if (value < CANDIDATE_LIMIT)
      *kept++ = value;
    else
      --taken;
  } while (--count != 0);
  return taken;
}

/* Adds the norm of a chunk of s1, and moves the values that are left over to the front. */
SEPARATE(nttc_name_falcon_add_norm)
static void add_norm(job *work, uint8_t chunk) {
  uint16_t *point = work->out.point;
  const uint32_t norm = nttc_name_falcon_distance(work->out.hash.bytes, work->s, chunk);
  for (uint8_t i = 0; i < VALUES_IN_LANE - 1; ++i)
    point[i] = point[FALCON_CHUNK + i];
  /* A chunk's norm is below 2^30, so the sum cannot wrap. */
  if (work->norm <= FALCON_NORM_BOUND)
    work->norm += norm;
}

/* From the transform of s2 h on. The point is never whole in memory. */
SEPARATE(nttc_name_falcon_judge)
static int8_t judge(nttc_name_sig_request *request, job *work) {
  nttcHook();
  nttc_name_falcon_intt(work->s, work->s);
  nttcHook();

  nttc_name_keccak_start(&work->out.hash.sponge, SHAKE256_RATE);
  nttc_name_sig_absorb(request, &work->out.hash, &request->sig, FALCON_NONCE_AT,
                       FALCON_NONCE_BYTES);
  nttc_name_sig_absorb(request, &work->out.hash, &request->m, 0, request->m_length);
  nttc_name_keccak_finish(&work->out.hash.sponge, SHAKE_SUFFIX);

  uint8_t held = 0;
  for (uint8_t chunk = 0; chunk < CHUNKS; ++chunk) {
    while (held < FALCON_CHUNK) {
      /* Whole lanes, which are fastest. */
      const uint8_t count = (FALCON_CHUNK + VALUES_IN_LANE - 1 - held) & -VALUES_IN_LANE;
      nttc_name_keccak_squeeze(&work->out.hash.sponge, (uint8_t *)&work->out.point[held],
                               (uint8_t)(2 * count));
      held += keep_candidates(&work->out.point[held], count);
    }
    held -= FALCON_CHUNK;
    add_norm(work, chunk);
  }
  return work->norm <= FALCON_NORM_BOUND ? 0 : NTTC_NAME_ERROR_INVALID_SIGNATURE;
}

#if SIG_TAKES_KEYS
/* The key is held only until the hashing begins. */
SEPARATE(nttc_name_falcon_multiply_by_key)
static bool multiply_by_key(nttc_name_sig_request *request, nttc_name_coeff *s) {
  nttc_name_coeff h[NTTC_NAME_N];
  if (!nttc_name_falcon_decode_key(request, h))
    return false;
  nttcHook();
  nttc_name_falcon_ntt(h, h);
  nttcHook();
  nttc_name_falcon_mul(s, s, h);
  return true;
}

SEPARATE(nttc_name_sig_verify)
int8_t nttc_name_sig_verify(nttc_name_sig_request *request) {
  job work;
  if (!take_signature(request, &work))
    return NTTC_NAME_ERROR_INVALID_SIGNATURE;
  if (!multiply_by_key(request, work.s))
    return NTTC_NAME_ERROR_INVALID_KEY;
  return judge(request, &work);
}
#endif

#if SIG_PINS_A_KEY
SEPARATE(nttc_name_sig_verify_pinned)
int8_t nttc_name_sig_verify_pinned(nttc_name_sig_request *request) {
  job work;
  if (!take_signature(request, &work))
    return NTTC_NAME_ERROR_INVALID_SIGNATURE;
  nttc_name_falcon_mul_pinned(work.s, work.s);
  return judge(request, &work);
}
#endif
