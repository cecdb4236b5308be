/* Portable C cannot know where the stack ends, so no function refuses to run. */
#ifndef NTTC_NAME_STACK_H
#define NTTC_NAME_STACK_H

#include "nttc_name-macros.h"

#define stack_is_short_of(bytes) 0
#define nttc_name_stack_refuse(first, first_length, second, second_length) NTTC_NAME_ERROR_NO_MEMORY
#define stack_to_wipe(bytes) (bytes)

#endif
