/* Prints samples on standard output as text, JSON or CSV. */
#pragma once

#include "tui/cli/app.h"

typedef struct {
    JtFormat format;
    JtSelection selection;
    bool listing;     /* text: one table for all targets, without the columns that nothing fills */
    bool brief;       /* text: the top of each pane, and one line for all that a target cannot give */
    int printed;      /* samples so far */
    bool only_alerts; /* text and CSV: no pane */
} JtOutput;

/* Checks that the selection suits the format and the panes. */
bool jt_output_check(const JtOutput *output, GError **error);

/* One sample: a JtSnapshot for each target. */
bool jt_output_print(JtOutput *output, const GPtrArray *snapshots, GError **error);
/* Fails if something that was printed could not be written. */
bool jt_output_flush(GError **error);

/* The width at which to wrap sentences. Only a terminal has one, since a ticket or a chat wraps them by itself. */
int jt_output_prose_width(void);
