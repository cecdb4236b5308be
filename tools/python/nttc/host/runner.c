/* Calls the functions of a library as its standard input asks. process.py writes the requests, and
   symbols.h. A number is four bytes, the lowest first.

   Every function is called as if it took nine words, which the usual calling conventions allow. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>

#ifdef NTTC_VALGRIND
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_DEFINED(bytes, length) 0
#define VALGRIND_MAKE_MEM_UNDEFINED(bytes, length) 0
#define VALGRIND_GET_VBITS(bytes, marks, length) 0
#define VALGRIND_COUNT_ERRORS 0
#endif

typedef uintptr_t word;
typedef word function(word, word, word, word, word, word, word, word, word);
enum { MOST_ARGUMENTS = 9, MOST_BUFFERS = 16, MOST_SECONDS = 60 };

/* What an argument is. */
enum { NUMBER, IN_BUFFER, SYMBOL };
/* What may happen to a call from one file of the library to another. A skipped one gives 0. */
enum { SKIP = 1, WATCH = 2 };

static word intercept(uint32_t symbol, function *real, const word *given);

#define WRAP(index, name)                                                                          \
  function __real_##name;                                                                          \
  word __wrap_##name(word a, word b, word c, word d, word e, word f, word g, word h, word i) {     \
    return intercept(index, __real_##name, (word[]){a, b, c, d, e, f, g, h, i});                   \
  }

/* The array `symbols`, and a WRAP for each function that can be intercepted. */
#include "symbols.h"

static struct {
  uint32_t action, watched_bytes;
} interceptions[sizeof symbols / sizeof *symbols];

typedef struct {
  uint8_t *block, *bytes;
  uint32_t length;
  /* The same bytes, with zeros for the secret ones. */
  uint8_t *blanked;
} buffer;

static void get_bytes(void *bytes, size_t length) {
  if (fread(bytes, 1, length, stdin) != length)
    _Exit(0);
}

static uint32_t get(void) {
  uint8_t bytes[4];
  get_bytes(bytes, sizeof bytes);
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void put(uint32_t number) {
  for (int shift = 0; shift < 32; shift += 8)
    putchar(number >> shift & 0xff);
}

static void put_bytes(const void *bytes, uint32_t length) {
  put(length);
  fwrite(bytes, 1, length, stdout);
}

static word apply(function *f, const word *a) {
  return f(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]);
}

static word intercept(uint32_t symbol, function *real, const word *given) {
  const uint32_t action = interceptions[symbol].action;
  const uint32_t length = interceptions[symbol].watched_bytes;
  if (!(action & WATCH))
    return action & SKIP ? 0 : apply(real, given);
  uint8_t *const before = memcpy(malloc(length + 1), (void *)given[0], length);
  const word result = action & SKIP ? 0 : apply(real, given);
  put(symbol + 1);
  put_bytes(before, length);
  put_bytes((void *)given[0], length);
  free(before);
  return result;
}

/* A buffer is a static variable, or else the end of a block of its own. */
static buffer get_buffer(void) {
  const uint32_t variable = get(), offset = get();
  buffer made = {NULL, NULL, get()};
  if (variable == 0)
    made.block = malloc(offset + made.length);
  made.bytes = variable == 0 ? made.block + offset : symbols[variable - 1];
  get_bytes(made.bytes, made.length);
  made.blanked = memcpy(malloc(made.length + 1), made.bytes, made.length);
  for (uint32_t secrets = get(); secrets != 0; --secrets) {
    const uint32_t start = get(), length = get();
    memset(made.blanked + start, 0, length);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(made.bytes + start, length);
  }
  return made;
}

static void put_buffer(buffer used) {
  uint8_t *const marks = calloc(used.length + 1, 1);
  (void)VALGRIND_GET_VBITS(used.bytes, marks, used.length);
  (void)VALGRIND_MAKE_MEM_DEFINED(used.bytes, used.length);
  put_bytes(used.bytes, used.length);
  put_bytes(marks, used.length);
  if (!used.block)
    memset(used.bytes, 0, used.length);
  free(marks);
  free(used.blanked);
  free(used.block);
}

static word get_argument(const buffer *buffers) {
  const uint32_t kind = get(), index = get(), number = get();
  return kind == IN_BUFFER ? (word)(buffers[index].bytes + number)
         : kind == SYMBOL  ? (word)symbols[index]
                           : number;
}

enum { PAINT = 0xa5, PAGE_BYTES = 1024 };

static struct {
  function *called;
  const word *arguments;
  word result;
  uint8_t *stack, *start;
  uint32_t stack_bytes;
  ucontext_t pristine, caller;
} traced;

static word own_frame(void) { return (word)__builtin_frame_address(0); }

static void enter_traced(void) {
  traced.start = (uint8_t *)apply((function *)own_frame, traced.arguments) + 2 * sizeof(word);
  traced.result = apply(traced.called, traced.arguments);
}

/* Makes the call on a painted stack, always from the same registers. Reports its result, its depth,
   and what it has left there. */
static void put_trace(void) {
  static ucontext_t callee;
  callee = traced.pristine;
  callee.uc_link = &traced.caller;
  callee.uc_stack = (stack_t){.ss_sp = traced.stack, .ss_size = traced.stack_bytes};
  makecontext(&callee, enter_traced, 0);
  swapcontext(&traced.caller, &callee);

  uint8_t paint[PAGE_BYTES], *lowest = traced.stack, *const end = lowest + traced.stack_bytes;
  memset(paint, PAINT, sizeof paint);
  while (end - lowest > PAGE_BYTES && memcmp(lowest, paint, PAGE_BYTES) == 0)
    lowest += PAGE_BYTES;
  while (*lowest == PAINT)
    ++lowest;
  put((uint32_t)traced.result);
  put((uint32_t)(traced.start - lowest));
  put_bytes(lowest, (uint32_t)(end - lowest));
  memset(lowest, PAINT, (size_t)(end - lowest));
}

static void swap_blanked(buffer *buffers, uint32_t count) {
  for (buffer *each = buffers; each != buffers + count; ++each) {
    uint8_t *const kept = memcpy(malloc(each->length + 1), each->bytes, each->length);
    memcpy(each->bytes, each->blanked, each->length);
    free(each->blanked);
    each->blanked = kept;
  }
}

/* Calls it twice: with zeros for the secrets, and then as it was asked. */
static word trace(function *called, const word *arguments, buffer *buffers, uint32_t count) {
  if (!traced.stack) {
    traced.stack = memset(malloc(traced.stack_bytes), PAINT, traced.stack_bytes);
    getcontext(&traced.pristine);
  }
  traced.called = called;
  traced.arguments = arguments;
  for (int turn = 0; turn < 2; ++turn) {
    swap_blanked(buffers, count);
    put_trace();
  }
  return traced.result;
}

static void serve(void) {
  function *const called = (function *)symbols[get()];
  memset(interceptions, 0, sizeof interceptions);
  for (uint32_t left = get(); left != 0; --left) {
    const uint32_t symbol = get();
    interceptions[symbol].action = get();
    interceptions[symbol].watched_bytes = get();
  }
  buffer buffers[MOST_BUFFERS];
  const uint32_t buffer_count = get();
  for (uint32_t i = 0; i < buffer_count; ++i)
    buffers[i] = get_buffer();
  word arguments[MOST_ARGUMENTS] = {0};
  for (uint32_t i = 0, count = get(); i < count; ++i)
    arguments[i] = get_argument(buffers);

  const unsigned earlier_errors = VALGRIND_COUNT_ERRORS;
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = MOST_SECONDS}, NULL);
  word result = traced.stack_bytes != 0 ? trace(called, arguments, buffers, buffer_count)
                                        : apply(called, arguments);
  (void)VALGRIND_MAKE_MEM_DEFINED(&result, sizeof result);
  put(0);
  put((uint32_t)result);
  put(VALGRIND_COUNT_ERRORS - earlier_errors);
  for (uint32_t i = 0; i < buffer_count; ++i)
    put_buffer(buffers[i]);
  fflush(stdout);
}

/* An argument is the size of the stack on which to trace each call. */
int main(int count, char **arguments) {
  traced.stack_bytes = count > 1 ? (uint32_t)atol(arguments[1]) : 0;
  for (;;)
    serve();
}
