/* Where a replayed snapshot stands in its recording, and what else happened there. It never changes once it is shared.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { JT_MARK_SETTING, JT_MARK_ALERT, JT_MARK_DEATH, JT_MARK_KINDS } JtMarkKind;

typedef struct {
    gint64 time;
    JtMarkKind kind;
    char *text;
} JtMark;

/* Times are microseconds since 1970. */
typedef struct {
    gint64 start, end;
    gint64 samples, number; /* how many there are, and which this is, from 1 */
    GArray *marks;          /* of JtMark, oldest first */
} JtTimeline;

/* A sample of a recording: so many steps from the latest one at or before a time. Time 0 is the last that holds data.
 */
typedef struct {
    gint64 time;
    gint64 steps;
} JtPosition;

extern const char *const jt_mark_kinds[JT_MARK_KINDS];

JtTimeline *jt_timeline_new(void);
JtTimeline *jt_timeline_ref(const JtTimeline *timeline);
void jt_timeline_unref(JtTimeline *timeline);
/* Reads an ISO 8601 time, a local 17:04:31, or a distance from the start (90s) or from the end (-10s). */
bool jt_timeline_parse(const JtTimeline *timeline, const char *text, gint64 *time, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtTimeline, jt_timeline_unref)
