/* Encapsulates to KEY, which stays in flash, and keeps only a checksum of the ciphertext. */
#include "kem.h"

#include <avr/pgmspace.h>
#include <util/crc16.h>

static const uint8_t key[] PROGMEM = {KEY};

static int read_key(void *crc, uint16_t offset, uint8_t *buffer, uint8_t length) {
  memcpy_P(buffer, key + offset, length);
  return 0;
}

static int add_to_checksum(void *context, const uint8_t *buffer, uint8_t length) {
  uint16_t *crc = context;
  while (length-- != 0)
    *crc = _crc_xmodem_update(*crc, *buffer++);
  return 0;
}

int encapsulate(uint8_t *ss, uint16_t *crc, const uint8_t *seed) {
  return kem_encaps_stream(add_to_checksum, ss, read_key, crc, seed);
}
