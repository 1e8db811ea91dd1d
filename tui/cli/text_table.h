/* Prints lines, and rows in aligned columns, on standard output. */
#pragma once

#include "core/model/snapshot.h"

typedef struct {
    bool only_filled; /* leaves out each column that no row fills, and not only the optional ones */
    bool children;    /* each row's child tables stand below it */
    int indent;
    bool ids; /* each row begins with its key, as that of a target is its id */
} JtTableStyle;

/* Control characters are made harmless, and blanks at the end are dropped. */
void jt_print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* A line of titles, and one for each JtRow. */
void jt_print_table(const JtSchema *schema, const GPtrArray *rows, JtTableStyle style);
/* One line for each. */
void jt_print_alerts(const JtSnapshot *snapshot);
