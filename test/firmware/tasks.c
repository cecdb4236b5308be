/* Makes a key pair on a stack from malloc, as a scheduler would, and then beside the growing heap.
 */
#include "lwe.h"

#include <avr/io.h>
#include <stdlib.h>

/* The function, and the frame of `work`. */
#define TASK_BYTES (LWE_KEYPAIR_STACK_BYTES + 8)

static uint8_t pk[LWE_PUBLICKEYBYTES], sk[LWE_SECRETKEYBYTES], seed[32];

volatile int8_t statuses[3];
static volatile uint8_t done;
static volatile uint16_t main_stack;

static __attribute__((noinline)) void work(void) {
  const int status = lwe_keypair(pk, sk, seed);
  statuses[done++] = (int8_t)status;
}

static __attribute__((noinline)) void work_on(uint8_t *stack) {
  main_stack = SP;
  SP = (uint16_t)(stack + TASK_BYTES - 1);
  work();
  SP = main_stack;
}

int main(void) {
  uint8_t *heap_stack = malloc(TASK_BYTES);
  work_on(heap_stack);
  work();
  /* This leaves the main stack half of what it needs. */
  void *volatile rest = malloc(SP - (uint16_t)heap_stack - TASK_BYTES - TASK_BYTES / 2);
  work();
  return rest == NULL;
}
