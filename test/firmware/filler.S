/* 90 KB of an application's PROGMEM, which --gc-sections must keep. */
.section .progmem.data,"a",@progbits
.global filler
filler:
  .fill 92160, 1, 0xa5
