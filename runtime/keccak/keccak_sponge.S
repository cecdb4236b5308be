/* The functions of nttc_name_keccak.h. They move data between plain bytes and the interleaved
   state of nttc_name_keccak_f1600.S. */

#include "nttc_name_keccak.h"
#include "nttc_name_macros.h"

#define SLICE_BYTES 25
#define STATE_BYTES 200
#define LANE_BYTES 8
/* The offset of `rate` in a sponge. `position` follows it. */
#define RATE 207

/* Exchanges the bits of `mask` in register `lower` with those `distance` higher in `upper`, of
   which `copy` is a copy. */
.macro exchange_bits upper, lower, copy, distance, mask
  .if \distance == 4
  swap \copy
  .else
  .rept \distance
  lsr \copy
  .endr
  .endif
  eor \copy, \lower
  andi \copy, \mask
  eor \lower, \copy
  .if \distance == 4
  swap \copy
  .else
  .rept \distance
  lsl \copy
  .endr
  .endif
  eor \upper, \copy
.endm

/* Transposes the 8 by 8 bits of r18 to r25, which turns bytes into slices and back. */
.macro transpose
  .irp row, 18, 20
  movw r26, \row
  exchange_bits \row, (\row + 4), r26, 4, 0x0f
  exchange_bits (\row + 1), (\row + 5), r27, 4, 0x0f
  .endr
  .irp row, 18, 22
  movw r26, \row
  exchange_bits \row, (\row + 2), r26, 2, 0x33
  exchange_bits (\row + 1), (\row + 3), r27, 2, 0x33
  .endr
  .irp row, 18, 20, 22, 24
  mov r26, \row
  exchange_bits \row, (\row + 1), r26, 1, 0x55
  .endr
.endm

/* Applies `action` to each slice's register and its byte of the lane at Z, then steps Z to the next
   lane. Slice 7 comes first in memory. */
.macro each_slice action
  \action r25, 0
  \action r24, SLICE_BYTES
  \action r23, (2 * SLICE_BYTES)
  subi r30, -3 * SLICE_BYTES
  sbci r31, -1
  \action r22, 0
  \action r21, SLICE_BYTES
  \action r20, (2 * SLICE_BYTES)
  adiw r30, 2 * SLICE_BYTES
  \action r19, SLICE_BYTES
  \action r18, (2 * SLICE_BYTES)
  subi r30, 5 * SLICE_BYTES - 1
  sbci r31, 0
.endm

.macro load_byte register, offset
  ldd \register, Z + \offset
.endm

.macro xor_byte register, offset
  ldd r26, Z + \offset
  eor r26, \register
  std Z + \offset, r26
.endm

/* Z = the address of the rate of the sponge in `sponge`. */
.macro find_rate sponge
  movw r30, \sponge
  subi r30, -RATE & 0xff
  sbci r31, (-RATE >> 8) & 0xff
.endm

/* Moves r21:r20 bytes, between the sponge in r25:r24 and the address in r23:r22. Each step takes the
   whole lanes that are left of the block, or else one byte.

   `move_lane` and `move_byte` find their lane at Z, and the plain bytes at Y. r17:r16 is the sponge,
   and r15:r14 the length that is left after this step. */
.macro transfer move_lane, move_byte
  .irp register, r14, r15, r16, r17, r28, r29
  push \register
  .endr
  movw r16, r24
  movw r28, r22
  movw r14, r20
1:
  cp r14, r1
  cpc r15, r1
  brne 3f
  .irp register, r29, r28, r17, r16, r15, r14
  pop \register
  .endr
  ret
2:
  std Z + 1, r1
  long_call nttcHook
  movw r24, r16
  long_call KECCAK_SYMBOL(permute)
3:
  find_rate r16
  ld r20, Z
  ldd r18, Z + 1
  sub r20, r18
  breq 2b
  cp r14, r20
  cpc r15, r1
  brsh 4f
  mov r20, r14
4:
  mov r19, r18
  andi r19, LANE_BYTES - 1
  brne 5f
  andi r20, 256 - LANE_BYTES
  brne 6f
5:
  ldi r20, 1
6:
  sub r14, r20
  sbc r15, r1
  mov r0, r18
  add r0, r20
  std Z + 1, r0
  .rept 3
  lsr r18
  lsr r20
  .endr
  movw r30, r16
  add r30, r18
  adc r31, r1
  mov r0, r20
  tst r20
  brne 9f

  /* Byte r19 of a lane is that bit of each slice. */
  ldi r21, 1
  rjmp 8f
7:
  lsl r21
8:
  subi r19, 1
  brcc 7b
  ldi r20, LANE_BYTES
  \move_byte
  rjmp 1b
9:
  \move_lane
  dec r0
  breq 7f
  rjmp 9b
7:
  rjmp 1b
.endm

/* r21 is the byte's bit in each slice, and r20 counts the slices. */
.macro absorb_byte
  ld r22, Y+
7:
  lsl r22
  sbc r23, r23
  and r23, r21
  ld r24, Z
  eor r24, r23
  st Z, r24
  adiw r30, SLICE_BYTES
  dec r20
  brne 7b
.endm

.macro squeeze_byte
7:
  ld r24, Z
  and r24, r21
  cp r1, r24
  rol r22
  adiw r30, SLICE_BYTES
  dec r20
  brne 7b
  st Y+, r22
.endm

.macro absorb_lane
  .irp register, r18, r19, r20, r21, r22, r23, r24, r25
  ld \register, Y+
  .endr
  transpose
  each_slice xor_byte
.endm

.macro squeeze_lane
  each_slice load_byte
  transpose
  .irp register, r18, r19, r20, r21, r22, r23, r24, r25
  st Y+, \register
  .endr
.endm

shared_function KECCAK_SYMBOL(start)
  movw r26, r24
  ldi r18, STATE_BYTES / 5
1:
  .rept 5
  st X+, r1
  .endr
  dec r18
  brne 1b
  adiw r26, RATE - STATE_BYTES
  st X+, r22
  st X, r1
  ret
end_function KECCAK_SYMBOL(start)

shared_function KECCAK_SYMBOL(absorb)
  transfer absorb_lane, absorb_byte
end_function KECCAK_SYMBOL(absorb)

shared_function KECCAK_SYMBOL(squeeze)
  transfer squeeze_lane, squeeze_byte
end_function KECCAK_SYMBOL(squeeze)

shared_function KECCAK_SYMBOL(finish)
  push r24
  push r25
  in r20, SPL
  in r21, SPH
  push r22
  movw r22, r20
  ldi r20, 1
  clr r21
  long_call KECCAK_SYMBOL(absorb)
  pop r0
  pop r27
  pop r26

  find_rate r26
  ld r18, Z
  std Z + 1, r18
  /* The top bit of the block's last lane is the top bit of its byte in slice 7. */
  .rept 3
  lsr r18
  .endr
  add r26, r18
  adc r27, r1
  ld r18, -X
  subi r18, 0x80
  st X, r18
  ret
end_function KECCAK_SYMBOL(finish)
