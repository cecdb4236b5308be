/* Stands in for malloc, so that a test can put the top of the heap where it likes. */
#include <stdint.h>
#include <string.h>

__attribute__((used)) char *__brkval;

/* Callbacks whose context is a key, and that throw the ciphertext away. They take all the stack
   that the header allows them. */
#define FILL_STACK()                                                                               \
  volatile uint8_t filler[100];                                                                    \
  filler[0] = 0

__attribute__((used)) int read_key(void *key, uint16_t offset, uint8_t *buffer, uint8_t length) {
  FILL_STACK();
  memcpy(buffer, (const uint8_t *)key + offset, length);
  return filler[0];
}

__attribute__((used)) int discard(void *key, const uint8_t *buffer, uint8_t length) {
  FILL_STACK();
  return filler[0];
}
