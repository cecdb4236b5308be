/* The rows of w' where RAM is plentiful: z and c are transformed once, and kept. */

#include "nttc_name_dsa.h"

enum {
  Z_CHUNK_BYTES = DSA_CHUNK / 8 * DSA_Z_BITS,
  T1_CHUNK_BYTES = DSA_CHUNK / 8 * DSA_T1_BITS,
};

SEPARATE(nttc_name_dsa_transform)
static void transform(nttc_name_coeff *values) {
  nttcHook();
  nttc_name_dsa_ntt(values, values);
  nttcHook();
}

SEPARATE(nttc_name_dsa_take_z)
bool nttc_name_dsa_take_z(nttc_name_dsa_job *job) {
  nttc_name_coeff *values = job->as.summing.sum;
  uint8_t *bytes = job->as.summing.hash.bytes;
  uint16_t offset = dsa_z_at(0);
  for (uint8_t column = 0; column < DSA_L; ++column) {
    for (uint8_t chunk = 0; chunk < DSA_CHUNKS; ++chunk, offset += Z_CHUNK_BYTES) {
      nttc_name_sig_read(job->request, &job->request->sig, offset, bytes, Z_CHUNK_BYTES);
      nttc_name_dsa_from_z(values, bytes, chunk);
    }
    if (nttc_name_dsa_norm(values) >= DSA_Z_LIMIT)
      return false;
    transform(values);
    nttc_name_dsa_pack(job->kept[column], values);
  }
  int8_t *c = (int8_t *)job->kept[DSA_L];
  nttc_name_dsa_sample_challenge(job, c);
  nttc_name_dsa_from_c(values, c);
  transform(values);
  nttc_name_dsa_pack(job->kept[DSA_L], values);
  return true;
}

#if SIG_TAKES_KEYS
SEPARATE(nttc_name_dsa_start_row)
static void start_row(nttc_name_dsa_job *job) {
  nttc_name_coeff *sum = job->as.summing.sum;
  uint8_t *bytes = job->as.summing.hash.bytes;
  uint16_t offset = dsa_t1_at(job->row);
  for (uint8_t chunk = 0; chunk < DSA_CHUNKS; ++chunk, offset += T1_CHUNK_BYTES) {
    nttc_name_sig_read(job->request, &job->request->pk, offset, bytes, T1_CHUNK_BYTES);
    nttc_name_dsa_from_t1(sum, bytes, chunk);
  }
  transform(sum);
  nttc_name_dsa_mul(sum, sum, job->kept[DSA_L]);
}

SEPARATE(nttc_name_dsa_sum_row)
void nttc_name_dsa_sum_row(nttc_name_dsa_job *job) {
  start_row(job);
  for (uint8_t column = 0; column < DSA_L; ++column) {
    nttc_name_dsa_start_entry(job, column);
    for (uint8_t chunk = 0; chunk < DSA_CHUNKS; ++chunk) {
      nttc_name_dsa_next_chunk(&job->as.summing.hash);
      nttcHook();
      nttc_name_dsa_mul_add(job->as.summing.sum, job->as.summing.hash.bytes, job->kept[column],
                            job->as.summing.sum, chunk);
    }
  }
}
#endif

#if SIG_PINS_A_KEY
SEPARATE(nttc_name_dsa_sum_pinned_row)
void nttc_name_dsa_sum_pinned_row(nttc_name_dsa_job *job) {
  uint8_t stripe[DSA_STRIPE_BYTES];
  uint16_t offset = dsa_stripes_at(job->row);
  for (uint8_t piece = 0; piece < DSA_PIECES; ++piece, offset += DSA_STRIPE_BYTES) {
    nttcHook();
    nttc_name_dsa_pinned_read(stripe, offset, DSA_STRIPE_BYTES / KECCAK_LANE_BYTES);
    nttc_name_dsa_dot(job->as.summing.sum, stripe, job->kept[0], piece);
  }
}
#endif
