/* The sponge of FIPS 202. Data moves in lanes of eight bytes, but for the end of the input. */
#ifndef NTTC_NAME_KECCAK_H
#define NTTC_NAME_KECCAK_H

#include <stdint.h>

enum { KECCAK_LANE_BYTES = 8, KECCAK_STATE_BYTES = 200 };

/* Rates, in lanes. */
enum { SHAKE128_RATE = 21, SHAKE256_RATE = 17, SHA3_256_RATE = 17, SHA3_512_RATE = 9 };

/* The bits that follow the input, with the first bit of the padding. */
enum { SHA3_SUFFIX = 0x06, SHAKE_SUFFIX = 0x1f };

/* The assembly knows the first two members. */
typedef struct {
  /* Bit-interleaved, and five bytes for the permutation's own use. */
  uint8_t state[KECCAK_STATE_BYTES + 5];
  /* Each permutation lowers this to its own lowest stack pointer, since it leaves a copy of the
     state on the stack. Set it to UINT16_MAX first, and wipe down to it in the end. */
  uint16_t stack_floor;
  uint8_t rate;
  uint8_t next_lane;
} nttc_name_sponge;

void nttc_name_keccak_start(nttc_name_sponge *sponge, uint8_t rate);
void nttc_name_keccak_absorb(nttc_name_sponge *sponge, const uint8_t *input, uint8_t lanes);
/* Absorbs the last `length` bytes, fewer than a lane, and pads. */
void nttc_name_keccak_finish(nttc_name_sponge *sponge, const uint8_t *input, uint8_t length,
                             uint8_t suffix);
void nttc_name_keccak_squeeze(nttc_name_sponge *sponge, uint8_t *output, uint8_t lanes);

/* In assembly. `first` is the address of state[i] for lane i, and `lanes` is at least 1. */
void nttc_name_keccak_permute(nttc_name_sponge *sponge);
void nttc_name_keccak_xor_lanes(uint8_t *first, const uint8_t *input, uint8_t lanes);
void nttc_name_keccak_read_lanes(const uint8_t *first, uint8_t *output, uint8_t lanes);

#endif
