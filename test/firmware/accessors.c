/* The inline accessors of the library "ring" as symbols, for the simulator to call. */
#include "ring.h"

void copy_out(uint32_t *value, const ring_poly *a, uint16_t i) { *value = ring_get(a, i); }

void copy_in(ring_poly *a, uint16_t i, const uint32_t *value) { ring_set(a, i, *value); }
