/* Encapsulates to a key that it makes up, for a part whose RAM holds neither key nor ciphertext. */
#include "library.h"

#include <util/crc16.h>

__attribute__((used)) uint8_t library_sent[32];
__attribute__((used)) uint16_t library_checksum;

/* No byte is over 12, so no value reaches q. */
static int read_key(void *context, uint16_t offset, uint8_t *buffer, uint8_t length) {
  (void)context;
  while (length-- != 0)
    *buffer++ = offset++ % 13;
  return 0;
}

static int add_to_checksum(void *context, const uint8_t *buffer, uint8_t length) {
  (void)context;
  while (length-- != 0)
    library_checksum = _crc_xmodem_update(library_checksum, *buffer++);
  return 0;
}

void library_run(void) {
  uint8_t seed[32];
  for (uint8_t i = 0; i < 32; i++)
    seed[i] = i;
  library_encaps_stream(add_to_checksum, library_sent, read_key, 0, seed);
}
