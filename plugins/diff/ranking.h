/* The changes between two runs, in the order in which they matter. */
#pragma once

#include "plugins/diff/change.h"

/* JtMethodChanges of those of the methods, which are names, that have one. It borrows from both arguments. */
GArray *jt_method_changes_rank(const JtPair *pair, const GPtrArray *methods);
