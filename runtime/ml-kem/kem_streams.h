/* Where ML-KEM reads a key from, and where it puts a ciphertext. The scheme is written once against
   these, so a new place is a new kind here.

   Kinds are tags and not function pointers, which cannot reach all of a large part's flash. */
#ifndef NTTC_NAME_KEM_STREAMS_H
#define NTTC_NAME_KEM_STREAMS_H

#include "nttc_name_kem_parameters.h"

#include <stdbool.h>

enum { KEM_FROM_MEMORY, KEM_FROM_READER };

/* Bytes that can be read in any order, and more than once. */
typedef struct {
  uint8_t kind;
  union {
    const uint8_t *memory;
    struct {
      nttc_name_reader *read;
      void *context;
    } reader;
  } from;
} nttc_name_kem_source;

enum { KEM_TO_MEMORY, KEM_TO_WRITER, KEM_TO_COMPARISON };

/* Takes bytes in order. Memory and a writer make them public; a comparison keeps them secret. */
typedef struct {
  uint8_t kind;
  union {
    uint8_t *memory;
    struct {
      nttc_name_writer *write;
      void *context;
    } writer;
    struct {
      const uint8_t *expected;
      /* 0 at first, and 0xff once a byte has differed. */
      uint8_t differs;
    } comparison;
  } to;
} nttc_name_kem_sink;

/* The bytes from `offset`: in place, or read into `buffer`. Null if a reader fails. */
const uint8_t *nttc_name_kem_read(const nttc_name_kem_source *source, uint16_t offset,
                                  uint8_t *buffer, uint8_t length);

/* False if a writer fails. */
bool nttc_name_kem_write(nttc_name_kem_sink *sink, const uint8_t *bytes, uint8_t length);

#endif
