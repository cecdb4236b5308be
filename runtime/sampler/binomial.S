/* The centred binomial distribution, in constant time: the ones among 2 TAIL random bits, less
   TAIL. */

#include "nttc_name_sampler_macros.h"

#define BITS (2 * NTTC_NAME_RLWE_TAIL)
#define BYTES ((BITS + 7) / 8)
#define SUM r14
#define MASK r15
#define TO_DRAW r16

function nttc_name_rlwe_binomial
  enter_sampler
.Lsample:
  ldi r18, 256 - NTTC_NAME_RLWE_TAIL
  mov SUM, r18
  ldi r18, 0xff >> (8 * BYTES - BITS) /* the first byte gives the odd bits */
  mov MASK, r18
  ldi TO_DRAW, BYTES
1:
  random r18
  and r18, MASK
  count_ones r18, r19
  add SUM, r18
  clr MASK
  com MASK
  dec TO_DRAW
  brne 1b
  st X+, SUM
  compare_with_end
  brne .Lsample
  leave_sampler
end_function nttc_name_rlwe_binomial
