include "dialects/avr/Arithmetic.td"
include "dialects/avr/Structure.td"
include "dialects/avr/Lowered.td"
