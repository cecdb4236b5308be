/* Runs every kernel of the library that the test names in place of "library". */
#include "library.h"

__attribute__((used)) uint32_t library_transform[LIBRARY_N];
__attribute__((used)) uint32_t library_result[LIBRARY_N];

void library_run(void) {
  library_poly a;
  library_poly b;
  library_poly r;
  for (uint16_t i = 0; i < LIBRARY_N; i++) {
    library_set(&a, i, (uint32_t)(2654435761UL * (i + 1)) % LIBRARY_Q);
    library_set(&b, i, LIBRARY_Q - 1 - (i % LIBRARY_Q));
  }
  library_ntt(&a);
  library_ntt(&b);
  library_mul_ntt(&r, &a, &b);
  library_add(&r, &r, &a);
  library_sub(&r, &r, &b);
  library_intt(&r);
  for (uint16_t i = 0; i < LIBRARY_N; i++) {
    library_transform[i] = library_get(&a, i);
    library_result[i] = library_get(&r, i);
  }
}
