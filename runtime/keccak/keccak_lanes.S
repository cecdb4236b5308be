/* Moves lanes between plain bytes and the interleaved state of nttc_name_keccak_f1600.S. */

#include "nttc_name_macros.h"

#define SLICE_BYTES 25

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

/* Z is the first lane, Y the plain bytes, and r0 counts lanes. */
.macro begin_lanes
  push r28
  push r29
  movw r30, r24
  movw r28, r22
  mov r0, r20
1:
.endm

.macro end_lanes
  dec r0
  breq 2f
  rjmp 1b
2:
  pop r29
  pop r28
  ret
.endm

function nttc_name_keccak_xor_lanes
  begin_lanes
  .irp register, r18, r19, r20, r21, r22, r23, r24, r25
  ld \register, Y+
  .endr
  transpose
  each_slice xor_byte
  end_lanes
end_function nttc_name_keccak_xor_lanes

function nttc_name_keccak_read_lanes
  begin_lanes
  each_slice load_byte
  transpose
  .irp register, r18, r19, r20, r21, r22, r23, r24, r25
  st Y+, \register
  .endr
  end_lanes
end_function nttc_name_keccak_read_lanes
