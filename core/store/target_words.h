/* The targets in a line of the configuration. */
#pragma once

#include <glib.h>

/* Adds a copy of each to `targets`. Blanks and commas part them, except within a target that is in quotes, and within
 * the selector of labels that a URL can have after '#'. */
void jt_target_words_split(const char *line, GPtrArray *targets);
