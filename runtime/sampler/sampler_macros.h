/* Assembler macros that the samplers share. Each sampler is
     void sampler(int8_t noise[N], nttc_name_prng *prng);
   X walks over the noise, and Y over the generator's block. r8 to r16 and X survive `random`. */
/* clang-format off */

#include "nttc_name_flash.h"
#include "nttc_name_macros.h"
#include "nttc_name_prng.h"

#define N NTTC_NAME_RLWE_SAMPLES
#define NOISE r8 /* with r9: the first sample */
#define NOISE_HIGH r9
#define END r10 /* with r11: where X stops */
#define END_HIGH r11
#define BYTES_LEFT r17

.macro enter_sampler
  .irp register, r8, r9, r10, r11, r14, r15, r16, r17, r28, r29
  push \register
  .endr
  movw NOISE, r24
  movw r26, r24
  subi r24, (65536 - N) & 0xff
  sbci r25, (65536 - N) >> 8
  movw END, r24
  movw r28, r22
  adiw r28, 16
  clr BYTES_LEFT
.endm

.macro leave_sampler
  clr r1
  release_bank
  .irp register, r29, r28, r17, r16, r15, r14, r11, r10, r9, r8
  pop \register
  .endr
  ret
.Lnext_block:
  push r26
  push r27
  clr r1
  release_bank
  ldd r24, Y + NTTC_NAME_PRNG_LOW_COUNTER
  andi r24, 15
  brne .Lgenerate
  /* The hook may save these where no wipe reaches, so they hold no secret while it runs. */
  push r14
  push r15
  push r16
  movw r14, r28
  clr r16
  long_call nttcHook
  pop r16
  pop r15
  pop r14
.Lgenerate:
  sbiw r28, 16
  movw r24, r28
  long_call nttc_name_prng_next
  pop r27
  pop r26
  ldi BYTES_LEFT, 15
  ret
.endm

.macro random register
  dec BYTES_LEFT
  brpl .Lbyte_is_there\@
  rcall .Lnext_block
.Lbyte_is_there\@:
  ld \register, Y+
.endm

.macro compare_with_end
  cp r26, END
  cpc r27, END_HIGH
.endm

/* Replaces `byte` with the number of its ones. Both registers are among r16 to r31. */
.macro count_ones byte, scratch
  mov \scratch, \byte
  lsr \scratch
  andi \scratch, 0x55
  sub \byte, \scratch
  mov \scratch, \byte
  lsr \scratch
  lsr \scratch
  andi \scratch, 0x33
  andi \byte, 0x33
  add \byte, \scratch
  mov \scratch, \byte
  swap \scratch
  add \byte, \scratch
  andi \byte, 0x0f
.endm

/* Negates each sample, or not, by one random bit. */
.macro give_signs
  movw r26, NOISE
.Leight_signs:
  random r18
  ldi r19, 4
.Ltwo_signs:
  .rept 2
  lsl r18
  sbc r20, r20
  ld r0, X
  eor r0, r20
  sub r0, r20
  st X+, r0
  .endr
  dec r19
  brne .Ltwo_signs
  compare_with_end
  brne .Leight_signs
.endm
