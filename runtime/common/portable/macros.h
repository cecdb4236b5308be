/* Macros for the runtime's C, on any processor. */

#include <stddef.h>
#include <stdint.h>

#define IS_PORTABLE 1

/* Without weak symbols, a program's own nttcHook is called only with -DNTTC_OWN_HOOK. */
#if !defined(__GNUC__) && !defined(NTTC_OWN_HOOK)
#define nttcHook nttc_name_no_hook
#endif
void nttcHook(void);

/* The runtime's attributes are all hints. */
#if !defined(__GNUC__) && !defined(__attribute__)
#define __attribute__(hints)
#endif

/* A function that keeps a frame of its own. */
#define SEPARATE(name) __attribute__((noinline))

/* A function that the compiler may merge into its caller, and leaves out if it has none. */
#define MERGEABLE(name) static inline

/* These do nothing here: nttc_name_wiping.c wipes once, below each exported function. */
#define nttc_name_secret_wipe_stack(length) ((void)(length))
#define nttc_name_secret_wipe_stack_to(floor) ((void)(floor))
