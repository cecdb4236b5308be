#include "nttc_name_keccak.h"

/* Absorbs and squeezes `step` lanes at a time. */
void hash(uint8_t *output, uint8_t output_lanes, const uint8_t *input, uint16_t length,
          uint8_t rate, uint8_t suffix, uint8_t step) {
  nttc_name_sponge sponge;
  sponge.stack_floor = UINT16_MAX;
  nttc_name_keccak_start(&sponge, rate);
  while (length >= KECCAK_LANE_BYTES) {
    const uint16_t left = length / KECCAK_LANE_BYTES;
    const uint8_t lanes = left < step ? (uint8_t)left : step;
    nttc_name_keccak_absorb(&sponge, input, lanes);
    input += lanes * KECCAK_LANE_BYTES;
    length -= lanes * KECCAK_LANE_BYTES;
  }
  nttc_name_keccak_finish(&sponge, input, (uint8_t)length, suffix);
  while (output_lanes != 0) {
    const uint8_t lanes = output_lanes < step ? output_lanes : step;
    nttc_name_keccak_squeeze(&sponge, output, lanes);
    output += lanes * KECCAK_LANE_BYTES;
    output_lanes -= lanes;
  }
}
