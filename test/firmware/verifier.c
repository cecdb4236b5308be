/* Verifies SIGNATURE, which stays in flash, for 32 counting bytes and then for only 31. */
#include "v.h"

#include <avr/pgmspace.h>

static const uint8_t signature[] PROGMEM = {SIGNATURE};

__attribute__((used)) int8_t verdicts[2];

static int read_signature(void *context, uint32_t offset, uint8_t *buffer, uint8_t length) {
  (void)context;
  memcpy_P(buffer, signature + offset, length);
  return 0;
}

static int read_message(void *context, uint32_t offset, uint8_t *buffer, uint8_t length) {
  (void)context;
  while (length-- != 0)
    *buffer++ = offset++;
  return 0;
}

int main(void) {
  for (uint8_t i = 0; i < 2; i++)
    verdicts[i] =
        v_verify_pinned_stream(read_signature, sizeof signature, read_message, 32 - i, 0, 0, 0);
  return 0;
}
