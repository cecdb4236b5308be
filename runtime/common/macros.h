/* Assembler macros for the runtime. Both avr-gcc and clang accept them. */
/* clang-format off */

#define SPL 0x3d
#define SPH 0x3e
#define SREG 0x3f

/* A function in a section of its own, which --gc-sections can drop. */
.macro function name
  .section .text.\name,"ax",@progbits
  .global \name
  .type \name, @function
\name:
.endm

.macro end_function name
  .size \name, . - \name
.endm
