/* One target of a report. */
#pragma once

#include "tui/report/trend.h"

typedef struct {
    JtSnapshot *snapshot; /* redacted, with every alert that was seen, and always with a verdict */
    const JtTrend *trend; /* NULL unless it was watched or recorded while it ran */
} JtCase;

/* The trend is borrowed. */
JtCase *jt_case_new(const JtSnapshot *snapshot, const JtTrend *trend);
void jt_case_free(JtCase *self);

/* Its row of the first pane, or NULL. */
const JtRow *jt_case_vitals(const JtCase *self);
/* Whether it is a log or a flight recording, whose alerts are timed by when they were read. */
bool jt_case_is_log(const JtCase *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtCase, jt_case_free)
