/* What a value means, how it is shown, and how a user types one. */
#pragma once

#include "core/model/error.h"

typedef enum {
    JT_TEXT,
    JT_METHOD, /* text that may be shortened at the package */
    JT_FLAG,
    JT_ID, /* a number that names something, and is never scaled */
    JT_COUNT,
    JT_BYTES,
    JT_SECONDS,
    JT_RATE,      /* per second */
    JT_SLOW_RATE, /* per second too, but shown and typed per minute */
    JT_SHARE,     /* 1 is the whole */
} JtUnit;

/* A formatted number, returned by value: `jt_format(JT_BYTES, n).text` lives to the end of the expression. */
typedef struct {
    char text[32];
} JtFigure;

static inline bool jt_unit_is_text(JtUnit unit)
{
    return unit == JT_TEXT || unit == JT_METHOD;
}

static inline bool jt_unit_is_quantity(JtUnit unit)
{
    return unit >= JT_COUNT;
}

const char *jt_unit_name(JtUnit unit);

/* A few characters for a table cell. NAN gives "-". */
JtFigure jt_format(JtUnit unit, double value);

/* A form that jt_parse reads back to the same value, for limits. */
JtFigure jt_format_exact(JtUnit unit, double value);

/* Reads a number as users type it: "1.5G", "20 MB", "500ms", "80%". */
bool jt_parse(JtUnit unit, const char *text, double *value, GError **error);

/* The next round value above (direction 1) or below (-1), for the keys that adjust a limit. */
double jt_step(JtUnit unit, double value, int direction);

/* Microseconds since 1970 as "2026-01-05T17:04:31.000Z". */
JtFigure jt_format_timestamp(gint64 microseconds);

/* The reverse, for any ISO 8601 time; one with no zone is local. 0 if it is none. */
gint64 jt_parse_timestamp(const char *text);
/* Microseconds since 1970 as a local "17:04:31". */
JtFigure jt_format_clock(gint64 microseconds);
