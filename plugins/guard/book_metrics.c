#include "plugins/guard/book_metrics.h"

#include "core/serve/metrics.h"
#include "plugins/guard/book.h"

#define METRIC "jittop_guard_events_total"

static void append_totals(GString *text, const JtGuardTotals *totals)
{
    g_autoptr(GString) labels = jt_metrics_target_labels(&totals->target);
    for (JtGuardEventKind kind = 0; kind < JT_GUARD_EVENT_KINDS; kind++)
        g_string_append_printf(text, METRIC "{%s,event=\"%s\"} %" G_GUINT64_FORMAT "\n", labels->str,
                               jt_guard_event_name(kind), totals->counts[kind]);
}

void jt_guard_append_metrics(const JtSettings *settings, GString *text)
{
    g_autoptr(GArray) all = jt_guard_book_totals(settings->guard_book);
    g_string_append(text, "# HELP " METRIC " What the guard has done and seen, by kind of event\n");
    g_string_append(text, "# TYPE " METRIC " counter\n");
    for (guint i = 0; i < all->len; i++)
        append_totals(text, &g_array_index(all, JtGuardTotals, i));
}
