/* The functions of nttc_name-secret.h, on any processor. */

#include "nttc_name-secret.h"

#include "nttc_name-mask.h"
#include "nttc_name-wipe.h"

#include <string.h>

#ifdef NTTC_VALGRIND
#include <valgrind/memcheck.h>
#endif

void nttc_name_secret_wipe(void *bytes, size_t length) {
  if (length != 0)
    setBytes(bytes, 0, length);
}

/* For callers outside the runtime, after a function of the program. `length` is for an AVR's
 * frames. */
WIPING void nttc_name_secret_wipe_stack(uint16_t length) { wipeStack((size_t)length + 4096); }

void nttc_name_secret_copy(void *to, const void *from, uint16_t length) {
  if (length != 0)
    memmove(to, from, length);
}

void nttc_name_secret_copy_unseen(void *to, const void *from, uint8_t length) {
  nttc_name_secret_copy(to, from, length);
}

uint8_t nttc_name_secret_differs(const void *a, const void *b, uint16_t length) {
  const uint8_t *const first = a, *const second = b;
  uint32_t difference = 0;
  for (uint16_t i = 0; i < length; ++i)
    difference |= (uint32_t)(first[i] ^ second[i]);
  return (uint8_t)mask_if_below(0, difference);
}

void nttc_name_secret_select(void *to, const void *from, uint16_t length, uint8_t mask) {
  uint8_t *const kept = to;
  const uint8_t *const offered = from;
  const uint32_t takes = unknown(mask);
  for (uint16_t i = 0; i < length; ++i)
    kept[i] = (uint8_t)choose(takes, offered[i], kept[i]);
}

void nttc_name_declassify(const void *bytes, size_t length) {
#ifdef NTTC_VALGRIND
  (void)VALGRIND_MAKE_MEM_DEFINED(bytes, length);
#else
  (void)bytes;
  (void)length;
#endif
}
