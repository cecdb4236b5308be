/* LLVM's and GCC's archives refer to this function of glibc 2.36. With a copy of its own, the wheel
   also runs on glibc 2.34. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((visibility("hidden"))) uint32_t arc4random(void) {
  uint32_t value;
  if (getentropy(&value, sizeof value) != 0)
    abort();
  return value;
}
