/* Reads the text that a program serves for Prometheus: the classic format, and OpenMetrics. */
#pragma once

#include "core/metrics/metric.h"

/* What a text held. The counts are the same whichever series were wanted. */
typedef struct {
    guint series;
    guint bad_lines;      /* neither a series nor a comment. They are passed over */
    guint first_bad_line; /* from 1 */
    const char *fault;    /* static: what is wrong with that line */
    guint telling_lines;  /* those that other texts lack: `# TYPE`, `# EOF`, a series with labels or a name_like_this */
    bool is_cut;          /* its last line has no newline, and is a bad line since more may have been meant to follow */
} JtExposition;

/* Hands each wanted series to the sink. It changes the text, which has a NUL after `length` bytes.
 * A value at the very end of the text is not trusted, as 12 may be the start of 1234. A caller that knows that it has
 * the whole text can add a newline. */
JtExposition jt_exposition_read(char *text, size_t length, const JtMetricSink *sink);

/* Whether the text was meant as metrics. Counting series does not tell: "Error 404" is one. */
bool jt_exposition_is_page(const JtExposition *exposition);
