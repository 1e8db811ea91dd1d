/* The status line: what came of the last key. */
#pragma once

#include "core/model/snapshot.h"

/* A line for a newcomer about the selected target, or NULL. */
typedef const char *(*JtHint)(const JtSnapshot *selected);

/* Starts zeroed. */
typedef struct {
    char *message; /* or NULL */
    JtStyle style;
    gint64 until; /* g_get_monotonic_time(), or 0 to stay */
    JtHint hint;  /* shown while there is no message; or NULL */
} JtStatusLine;

/* Bad news stays until it is dismissed, and the rest for a few seconds. */
void jt_status_say(JtStatusLine *status, JtStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void jt_status_dismiss(JtStatusLine *status);
/* Dismisses a message whose time is up. */
void jt_status_expire(JtStatusLine *status);
