/* The kernels that nttc compiles for the scheme; nttc_name.S gives the definition of each.
   A `void *` is a polynomial as keys and ciphertexts hold it. `a` is the shared polynomial. */
#ifndef NTTC_NAME_RLWE_KERNELS_H
#define NTTC_NAME_RLWE_KERNELS_H

#include "nttc_name.h"
#include "nttc_name_rlwe_params.h"

/* A bit for each value, set where it is out of range. */
void nttc_name_rlwe_exceeds(uint8_t *bits, const void *values);
void nttc_name_rlwe_exceeds_truncated(uint8_t *bits, const void *c2);

/* r = ntt(e) */
void nttc_name_rlwe_noise_ntt(nttc_name_poly *r, const int8_t *e);
/* One chunk of r = e + encode(m). `e` and `m` point at that chunk's part. */
void nttc_name_rlwe_embed(nttc_name_poly *r, const int8_t *e, const uint8_t *m, uint8_t chunk);
/* r = a e + f */
void nttc_name_rlwe_mul_a(void *r, const nttc_name_poly *e, const nttc_name_poly *f);
/* r = -e */
void nttc_name_rlwe_negate(void *r, const nttc_name_poly *e);

#if NTTC_NAME_RLWE_DROP_BITS
/* r = p e */
void nttc_name_rlwe_mask(nttc_name_poly *r, const void *p, const nttc_name_poly *e);
/* One chunk of c2 = truncate(w + e + encode(m)). */
void nttc_name_rlwe_truncate(void *c2, const nttc_name_poly *w, const int8_t *e, const uint8_t *m,
                             uint8_t chunk);
/* r = c1 s */
void nttc_name_rlwe_unmask(nttc_name_poly *r, const void *c1, const void *s);
/* m = decode(w + recentre(c2)) */
void nttc_name_rlwe_decode(uint8_t *m, const nttc_name_poly *w, const void *c2);
#else
/* c2 = p e + f */
void nttc_name_rlwe_mask(void *c2, const void *p, const nttc_name_poly *e, const nttc_name_poly *f);
/* r = c1 s + c2 */
void nttc_name_rlwe_unmask(nttc_name_poly *r, const void *c1, const void *s, const void *c2);
/* m = decode(w) */
void nttc_name_rlwe_decode(uint8_t *m, const nttc_name_poly *w);
#endif

#endif
