#include "nttc_name_falcon.h"

#include <string.h>

enum { SIGNATURE_HEADER = 0x30 + FALCON_LOG_N, KEY_HEADER = FALCON_LOG_N };
enum { LARGEST_MAGNITUDE = 2047, WINDOW_BYTES = 32 };

/* The part of the signature that is being decoded. Past the end it holds zeros. */
typedef struct {
  nttc_name_sig_request *request;
  uint16_t end;
  uint8_t bytes[WINDOW_BYTES];
} window;

SEPARATE(nttc_name_falcon_slide)
static uint8_t *slide(window *in) {
  nttc_name_sig_request *request = in->request;
  const uint16_t start = in->end;
  in->end += WINDOW_BYTES;
  memset(in->bytes, 0, WINDOW_BYTES);
  if (start < request->sig_length) {
    const uint16_t left = request->sig_length - start;
    nttc_name_sig_read(request, &request->sig, start, in->bytes,
                       left < WINDOW_BYTES ? (uint8_t)left : WINDOW_BYTES);
  }
  return in->bytes;
}

SEPARATE(nttc_name_falcon_decode_signature)
bool nttc_name_falcon_decode_signature(nttc_name_sig_request *request, nttc_name_coeff *s2) {
  window in;
  in.request = request;
  in.end = 0;
  if (*slide(&in) != SIGNATURE_HEADER)
    return false;
  in.end = FALCON_BODY_AT;
  const uint8_t *next = slide(&in);

  /* The bits of the last byte that are not used yet, at the top. `scale` is 2 to the power of how
     many are, so a product moves the next byte into line. */
  uint8_t bits = *next++;
  uint8_t scale = 1;
  for (const nttc_name_coeff *end = s2 + NTTC_NAME_N; s2 != end; ++s2) {
    /* A sign and seven low bits, then the high bits in unary. */
    if (next == in.bytes + WINDOW_BYTES)
      next = slide(&in);
    const uint16_t joined = (uint16_t)*next++ * scale;
    const uint8_t head = bits | (uint8_t)(joined >> 8);
    bits = (uint8_t)joined;
    uint16_t magnitude = head & 0x7f;
    for (;; magnitude += 128) {
      if (magnitude > LARGEST_MAGNITUDE)
        return false;
      const uint8_t first = bits;
      bits += bits;
      scale += scale;
      if (scale == 0) {
        if (next == in.bytes + WINDOW_BYTES)
          next = slide(&in);
        bits = *next++;
        scale = 1;
      }
      if (first & 0x80)
        break;
    }
    if (head & 0x80) {
      if (magnitude == 0)
        return false;
      magnitude = NTTC_NAME_Q - magnitude;
    }
    *s2 = magnitude;
  }

  /* The signature ends here, or is padded with zeros to its fixed length. */
  const uint8_t unused = (uint8_t)(in.bytes + WINDOW_BYTES - next) + (scale == 1);
  if (request->sig_length != in.end - unused &&
      request->sig_length != NTTC_NAME_PADDED_SIGNATUREBYTES)
    return false;
  for (;; next = slide(&in)) {
    while (next != in.bytes + WINDOW_BYTES)
      bits |= *next++;
    if (in.end >= request->sig_length)
      return bits == 0;
  }
}

#if SIG_TAKES_KEYS
/* Seven bytes hold four values of 14 bits, the most significant bit first. */
enum { GROUP_BYTES = 7, GROUPS_AT_ONCE = 8 };

static inline __attribute__((always_inline)) uint16_t join(uint8_t high, uint8_t low) {
  return (uint16_t)high << 8 | low;
}

SEPARATE(nttc_name_falcon_decode_key)
bool nttc_name_falcon_decode_key(nttc_name_sig_request *request, nttc_name_coeff *h) {
  uint8_t bytes[GROUPS_AT_ONCE * GROUP_BYTES];
  nttc_name_sig_read(request, &request->pk, 0, bytes, 1);
  if (bytes[0] != KEY_HEADER)
    return false;
  for (uint16_t offset = 1; offset < NTTC_NAME_PUBLICKEYBYTES; offset += sizeof bytes) {
    nttc_name_sig_read(request, &request->pk, offset, bytes, sizeof bytes);
    for (const uint8_t *b = bytes; b != bytes + sizeof bytes; b += GROUP_BYTES, h += 4) {
      h[0] = join(b[0] >> 2, (uint8_t)(b[0] << 6) | b[1] >> 2);
      h[1] = join((b[1] & 3) << 4 | b[2] >> 4, (uint8_t)(b[2] << 4) | b[3] >> 4);
      h[2] = join((b[3] & 15) << 2 | b[4] >> 6, (uint8_t)(b[4] << 2) | b[5] >> 6);
      h[3] = join(b[5] & 63, b[6]);
      if (h[0] >= NTTC_NAME_Q || h[1] >= NTTC_NAME_Q || h[2] >= NTTC_NAME_Q || h[3] >= NTTC_NAME_Q)
        return false;
    }
  }
  return true;
}
#endif
