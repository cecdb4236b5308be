/* Fails the link if `last`, the last byte of a table, is beyond the 64 KB that lpm reaches. The
   linker adds 255 to the third byte of its address, in a section that takes no flash, and reports
   the overflow. */
.macro nttc_near_table last
  .reloc ., R_AVR_NONE, .Lnear_table\@
  .pushsection .nttc.table_beyond_64KB.use_far_tables.nttc_name.\@,"",@progbits
.Lnear_table\@:
  .reloc ., R_AVR_8_HLO8, \last
  .reloc ., R_AVR_8, 255
  .byte 0
  .popsection
.endm
