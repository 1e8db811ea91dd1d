/* Picks, out of a JVM's options, those that bear on the JIT or the collector and can hold no secret. */
#pragma once

#include "core/runtime/answers.h"

#define JT_MOST_FLAGS 1000

/* An empty list of JtFlags, which owns their texts. */
GArray *jt_flag_list_new(void);

/* Adds one option, if it is of that kind. It takes the place of an earlier one that it overrides. */
void jt_flag_list_add(GArray *list, const char *option);
/* The same for options that the JVM has joined with blanks. */
void jt_flag_list_add_joined(GArray *list, const char *options);
