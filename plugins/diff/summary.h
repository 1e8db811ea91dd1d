/* The outcome of a whole comparison, in a sentence or two. */
#pragma once

#include "plugins/diff/change.h"

/* `changes` are ranked JtMethodChanges. */
char *jt_method_changes_sum_up(const JtPair *pair, const GArray *changes);
