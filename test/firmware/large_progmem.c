/* Constants that all but fill the 64 KB which pgm_read_byte reaches. */
#include <avr/pgmspace.h>

#define SIZE 32550

static const uint8_t font[SIZE] PROGMEM = {[0 ... SIZE - 1] = 7};
static const uint8_t image[SIZE] PROGMEM = {[0 ... SIZE - 1] = 9};

volatile uint16_t bytes_read_right;

__attribute__((constructor)) static void read_all(void) {
  for (uint16_t i = 0; i < SIZE; i++)
    bytes_read_right += (pgm_read_byte(font + i) == 7) + (pgm_read_byte(image + i) == 9);
}
