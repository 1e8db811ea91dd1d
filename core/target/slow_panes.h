/* The panes that are only recorded (JtDemand.slow) are read every ten seconds, and more often at first, so that a
 * short recording has them too. The samples between repeat their tables.
 * Times are those of g_get_monotonic_time(). */
#pragma once

#include "core/collect/demand.h"
#include "core/collect/sample.h"

/* Starts zeroed, and the first read is due at once. */
typedef struct {
    GPtrArray *last_read; /* the latest snapshots that had those panes, or NULL */
    gint64 began, due;
} JtSlowPanes;

/* The demand for a sample that begins now: without the slow panes, unless they are due. */
JtDemand jt_slow_panes_trim(const JtSlowPanes *slow, JtDemand demand, gint64 now);
/* Takes the snapshots that were made for a trimmed demand. Remembers them if they have the slow panes, and otherwise
 * replaces each by a copy that has the remembered tables. */
void jt_slow_panes_complete(JtSlowPanes *slow, GPtrArray *snapshots, const JtDemand *trimmed,
                            const JtPlugin *const *plugins, gint64 now);
void jt_slow_panes_clear(JtSlowPanes *slow);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtSlowPanes, jt_slow_panes_clear)
