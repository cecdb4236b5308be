#include "nttc_name_keccak.h"

#include "nttc_name_secret.h"

void nttc_name_keccak_start(nttc_name_sponge *sponge, uint8_t rate) {
  nttc_name_secret_wipe(sponge->state, KECCAK_STATE_BYTES);
  sponge->rate = rate;
  sponge->next_lane = 0;
}

/* How many of `wanted` lanes lie in the current block, after starting a new one if it is used up.
 */
static uint8_t lanes_in_block(nttc_name_sponge *sponge, uint8_t wanted) {
  if (sponge->next_lane == sponge->rate) {
    nttc_name_keccak_permute(sponge);
    sponge->next_lane = 0;
  }
  const uint8_t left = (uint8_t)(sponge->rate - sponge->next_lane);
  return wanted < left ? wanted : left;
}

void nttc_name_keccak_absorb(nttc_name_sponge *sponge, const uint8_t *input, uint8_t lanes) {
  while (lanes != 0) {
    const uint8_t count = lanes_in_block(sponge, lanes);
    nttc_name_keccak_xor_lanes(&sponge->state[sponge->next_lane], input, count);
    sponge->next_lane += count;
    input += (uint16_t)(count * KECCAK_LANE_BYTES);
    lanes -= count;
  }
}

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

void nttc_name_keccak_squeeze(nttc_name_sponge *sponge, uint8_t *output, uint8_t lanes) {
  while (lanes != 0) {
    const uint8_t count = lanes_in_block(sponge, lanes);
    nttc_name_keccak_read_lanes(&sponge->state[sponge->next_lane], output, count);
    sponge->next_lane += count;
    output += (uint16_t)(count * KECCAK_LANE_BYTES);
    lanes -= count;
  }
}
