#include "nttc_name_keccak.h"

#include "nttc_name_macros.h"
#include "nttc_name_secret.h"

SEPARATE(nttc_name_keccak_start)
void nttc_name_keccak_start(nttc_name_sponge *sponge, uint8_t rate) {
  nttc_name_secret_wipe(sponge->state, KECCAK_STATE_BYTES);
  sponge->rate = rate;
  sponge->next_lane = 0;
}

/* Starts a new block if this one is used up. Inline, since the permutation is the deepest call. */
static inline __attribute__((always_inline)) void turn_block(nttc_name_sponge *sponge) {
  if (sponge->next_lane == sponge->rate) {
    nttc_name_keccak_permute(sponge);
    sponge->next_lane = 0;
  }
}

/* How many of `wanted` lanes lie in the current block. */
static uint8_t lanes_in_block(const nttc_name_sponge *sponge, uint8_t wanted) {
  const uint8_t left = (uint8_t)(sponge->rate - sponge->next_lane);
  return wanted < left ? wanted : left;
}

SEPARATE(nttc_name_keccak_absorb)
void nttc_name_keccak_absorb(nttc_name_sponge *sponge, const uint8_t *input, uint8_t lanes) {
  while (lanes != 0) {
    turn_block(sponge);
    const uint8_t count = lanes_in_block(sponge, lanes);
    nttc_name_keccak_xor_lanes(&sponge->state[sponge->next_lane], input, count);
    sponge->next_lane += count;
    input += (uint16_t)(count * KECCAK_LANE_BYTES);
    lanes -= count;
  }
}

SEPARATE(nttc_name_keccak_finish)
void nttc_name_keccak_finish(nttc_name_sponge *sponge, const uint8_t *input, uint8_t length,
                             uint8_t suffix) {
  uint8_t lane[KECCAK_LANE_BYTES];
  nttc_name_secret_wipe(lane, sizeof lane);
  nttc_name_secret_copy(lane, input, length);
  lane[length] = suffix;
  nttc_name_keccak_absorb(sponge, lane, 1);
  /* The top bit of the block's last lane is the top bit of its byte in slice 7. */
  sponge->state[sponge->rate - 1] ^= 0x80;
  sponge->next_lane = sponge->rate;
}

SEPARATE(nttc_name_keccak_squeeze)
void nttc_name_keccak_squeeze(nttc_name_sponge *sponge, uint8_t *output, uint8_t lanes) {
  while (lanes != 0) {
    turn_block(sponge);
    const uint8_t count = lanes_in_block(sponge, lanes);
    nttc_name_keccak_read_lanes(&sponge->state[sponge->next_lane], output, count);
    sponge->next_lane += count;
    output += (uint16_t)(count * KECCAK_LANE_BYTES);
    lanes -= count;
  }
}
