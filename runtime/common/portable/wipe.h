/* How an exported function clears the stack and the registers that its body has used. A spec's own
   names all have an underscore, so none here has one. */
#ifndef NTTC_NAME_WIPE_H
#define NTTC_NAME_WIPE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
/* <string.h> would bring names that a spec may have. */
void *(memset)(void *, int, size_t);
void *(memcpy)(void *, const void *, size_t);
void *(memmove)(void *, const void *, size_t);
#ifdef __cplusplus
}
#endif

#ifdef __GNUC__
#define UNMERGED __attribute__((noinline))
#define EXTENSION __extension__
#else
#define UNMERGED
#define EXTENSION
#endif

/* For other processors, some compilers know this attribute and then fail on it. */
#if defined(__has_attribute) && (defined(__x86_64__) || defined(__aarch64__))
#if __has_attribute(__zero_call_used_regs__)
#define WIPING UNMERGED __attribute__((__zero_call_used_regs__("all")))
#endif
#endif
#ifndef WIPING
#define WIPING UNMERGED
#endif

/* The address sanitizer may move a variable off the stack, but not a frame. */
static uintptr_t ownFrame(void) {
#ifdef __GNUC__
  return (uintptr_t)__builtin_frame_address(0);
#else
  volatile char variable = 0;
  return (uintptr_t)&variable;
#endif
}

/* No compiler can know what these call, so none drops or merges a call. */
static uintptr_t (*const volatile stackEnd)(void) = ownFrame;
static void *(*const volatile setBytes)(void *, int, size_t) = memset;

typedef struct {
  /* Where the frame of the exported function ends. */
  uintptr_t start;
  size_t bytes;
} StackUse;

/* `use` is null below a function that does not wipe. */
static inline void noteFrame(StackUse *use) {
  if (use) {
    const uintptr_t end = stackEnd();
    const size_t bytes = (size_t)(end < use->start ? use->start - end : end - use->start);
    use->bytes = bytes > use->bytes ? bytes : use->bytes;
  }
}

/* An array whose length the compiler cannot know lies right below the frame, where callees have
   been, and with a round length no padding lies between. It reaches 256 bytes further, for routines
   of the toolchain such as memcpy. A second array covers what memset has saved. A function for
   this would leave out its own frame. */
#define wipeStack(length)                                                                          \
  do {                                                                                             \
    const volatile size_t wipedBytes = ((size_t)(length) + 256 + 63) & ~(size_t)63;                \
    EXTENSION uint8_t below[wipedBytes];                                                           \
    setBytes(below, 0, sizeof below);                                                              \
    const volatile size_t savedWords = 64 / sizeof(uintptr_t);                                     \
    EXTENSION uintptr_t saved[savedWords];                                                         \
    for (size_t word = 0; word < 64 / sizeof(uintptr_t); ++word)                                   \
      ((volatile uintptr_t *)saved)[word] = 0;                                                     \
  } while (0)

#define wipeUsedStack(use) wipeStack((use)->bytes)

#endif
