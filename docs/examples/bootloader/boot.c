/* A bootloader for the ATmega2560 that starts only an application whose signature holds.

   Flash holds the application from address 0, and just below the boot section a trailer: its length
   and its padded Falcon-512 signature. Both are verified where they lie, after every reset.

   The bootloader sends READY, and listens for a second. The host may answer with UPLOAD and the
   length in four bytes. It then sends each page, and in the end the signature, when asked with
   NEXT. With an upload or without, the verdict follows: STARTING, or REFUSED and READY again. */

#include "update.h"

#include <avr/boot.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/wdt.h>
#include <stdbool.h>
#include <string.h>

#define BAUD 38400
#include <util/setbaud.h>

#define BOOT_SECTION 0x3e000UL
#define TRAILER (BOOT_SECTION - 3 * SPM_PAGESIZE)

enum { READY = 'R', UPLOAD = 'U', NEXT = 'N', STARTING = 'S', REFUSED = 'X' };

typedef union {
  struct {
    uint8_t signature[UPDATE_PADDED_SIGNATUREBYTES];
    uint32_t length;
  };
  uint8_t pages[3][SPM_PAGESIZE];
} trailer;

static void send(uint8_t byte) {
  UCSR0A |= _BV(TXC0);
  UDR0 = byte;
  loop_until_bit_is_set(UCSR0A, TXC0);
}

/* Fails after about a second of silence. */
static bool receive(void *buffer, uint16_t length) {
  for (uint8_t *next = buffer; length != 0; --length) {
    for (uint32_t patience = F_CPU / 10; bit_is_clear(UCSR0A, RXC0);)
      if (--patience == 0)
        return false;
    *next++ = UDR0;
  }
  return true;
}

/* Leaves a page alone that is right already. */
static void write_page(uint32_t address, const uint8_t *page) {
  if (memcmp_PF(page, address, SPM_PAGESIZE) == 0)
    return;
  boot_page_erase(address);
  boot_spm_busy_wait();
  for (uint16_t i = 0; i < SPM_PAGESIZE; i += 2)
    boot_page_fill(address + i, (uint16_t)page[i + 1] << 8 | page[i]);
  boot_page_write(address);
  boot_spm_busy_wait();
  boot_rww_enable();
}

static void write_trailer(const trailer *from) {
  for (uint8_t i = 0; i < 3; ++i)
    write_page(TRAILER + i * SPM_PAGESIZE, from->pages[i]);
}

static bool fits(uint32_t length) { return length != 0 && length <= TRAILER; }

/* The old trailer goes first and the new one comes last. In between, all that the signature does
   not cover is erased. So an application never starts beside bytes that nobody signed. */
static __attribute__((noinline)) void take_upload(void) {
  trailer buffer;
  uint32_t length;
  if (!receive(&length, sizeof length) || !fits(length))
    return;
  memset(&buffer, 0xff, sizeof buffer);
  write_trailer(&buffer);
  for (uint32_t address = 0; address < TRAILER; address += SPM_PAGESIZE) {
    memset(buffer.pages[0], 0xff, SPM_PAGESIZE);
    if (address < length) {
      const uint32_t left = length - address;
      send(NEXT);
      if (!receive(buffer.pages[0], left < SPM_PAGESIZE ? left : SPM_PAGESIZE))
        return;
    }
    write_page(address, buffer.pages[0]);
  }
  send(NEXT);
  buffer.length = length;
  if (receive(buffer.signature, sizeof buffer.signature))
    write_trailer(&buffer);
}

static int read_application(void *context, uint32_t offset, uint8_t *buffer, uint8_t length) {
  (void)context;
  memcpy_PF(buffer, offset, length);
  return 0;
}

static int read_signature(void *context, uint32_t offset, uint8_t *buffer, uint8_t length) {
  return read_application(context, TRAILER + offset, buffer, length);
}

static bool application_is_signed(void) {
  const uint32_t length = pgm_read_dword_far(TRAILER + offsetof(trailer, length));
  return fits(length) && update_verify_pinned_stream(read_signature, UPDATE_PADDED_SIGNATUREBYTES,
                                                     read_application, length, NULL, 0, NULL) == 0;
}

int main(void) {
  /* A watchdog that reset the part is still running. */
  MCUSR &= ~_BV(WDRF);
  wdt_disable();
  UBRR0 = UBRR_VALUE;
  UCSR0A = USE_2X << U2X0;
  UCSR0B = _BV(RXEN0) | _BV(TXEN0);
  for (;;) {
    uint8_t command;
    send(READY);
    if (receive(&command, 1) && command == UPLOAD)
      take_upload();
    if (application_is_signed())
      break;
    send(REFUSED);
  }
  send(STARTING);
  UCSR0B = 0;
  RAMPZ = EIND = 0;
  __asm__ volatile("jmp 0");
  __builtin_unreachable();
}
