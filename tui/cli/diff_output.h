/* Prints what `jittop diff` has found. */
#pragma once

#include "tui/cli/output.h"

/* The output's selection is of the diff pane. The summary and the runs pane are printed whole, except in CSV. */
bool jt_print_comparison(JtOutput *output, const JtSnapshot *comparison, GError **error);
