/* What a recording keeps beside its samples, so that it can be found without reading them: alerts, deaths, and changes
 * to ceilings and knobs. */
#pragma once

#include "core/collect/plugin.h"
#include "core/store/database.h"

/* The latest so many are kept, and as many alerts. */
#define JT_MOST_MARKS 500

/* Notes what is new in a snapshot. `before` may be NULL. */
void jt_marks_add(JtDatabase *database, const JtPlugin *const *plugins, const JtSnapshot *snapshot,
                  const JtSnapshot *before, gint64 time);
/* Drops what is older than every sample. */
void jt_marks_trim(JtDatabase *database);

void jt_marks_read(JtDatabase *database, JtTimeline *timeline);
/* Replaces a snapshot's alerts with all that its target had. */
void jt_marks_read_alerts(JtDatabase *database, JtSnapshot *snapshot);
/* Gives a snapshot the ending of its target, if that has ended. */
void jt_marks_read_ending(JtDatabase *database, JtSnapshot *snapshot);
