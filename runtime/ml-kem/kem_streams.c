#include "nttc_name_kem_streams.h"

#include "nttc_name_macros.h"
#include "nttc_name_secret.h"

#include <stddef.h>

SEPARATE(nttc_name_kem_read)
const uint8_t *nttc_name_kem_read(const nttc_name_kem_source *source, uint16_t offset,
                                  uint8_t *buffer, uint8_t length) {
  if (source->kind == KEM_FROM_MEMORY)
    return source->from.memory + offset;
  const int status = source->from.reader.read(source->from.reader.context, offset, buffer, length);
  return status == 0 ? buffer : NULL;
}

SEPARATE(nttc_name_kem_write)
bool nttc_name_kem_write(nttc_name_kem_sink *sink, const uint8_t *bytes, uint8_t length) {
  if (sink->kind == KEM_TO_COMPARISON) {
    sink->to.comparison.differs |=
        nttc_name_secret_differs(sink->to.comparison.expected, bytes, length);
    sink->to.comparison.expected += length;
    return true;
  }
  nttc_name_declassify(bytes, length);
  if (sink->kind == KEM_TO_WRITER)
    return sink->to.writer.write(sink->to.writer.context, bytes, length) == 0;
  nttc_name_secret_copy(sink->to.memory, bytes, length);
  sink->to.memory += length;
  return true;
}
