#include "core/runtime/hotspot/rings/event_history.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/replies/event_rings.h"

#define DEFAULT_ENTRIES 20

static JtEvents *read_every_ring(JtLink *link, GError **error)
{
    g_autoptr(GError) cause = NULL;
    char *reply = jt_link_query(link, "VM.events", 0, &cause);
    if (jt_error_is(cause, JT_ERROR_UNSUPPORTED))
        reply = jt_link_query(link, "VM.info", 0, error);
    else if (cause)
        return jt_fail_again_null(error, cause);
    return reply ? jt_events_parse(reply) : NULL;
}

/* The JVM keeps no totals, so the rate comes from the age of the oldest entry, and laps are unknown. */
static void add_ring(JtRings *rings, const JtEventRing *own, double entries, double uptime)
{
    JtRing *ring = jt_rings_add(rings, JT_HOTSPOT, own->name, own->name, JT_OVERWRITE_RING);
    ring->capacity = fmax(entries, own->count);
    ring->used = own->count;
    bool full = own->count == ring->capacity && own->events->len;
    double oldest = full ? g_array_index(own->events, JtEvent, 0).time : 0;
    ring->rate = own->count / fmax(uptime - oldest, 0.001);
    ring->laps = full ? NAN : 0;
}

void jt_event_history_add_rings(JtLink *link, JtRings *rings, GError **error)
{
    g_autofree char *flags = jt_link_query(link, "VM.flags", INFINITY, error);
    g_autoptr(JtEvents) events = flags ? read_every_ring(link, error) : NULL;
    g_autofree char *uptime = events ? jt_link_query(link, "VM.uptime", 0, error) : NULL;
    if (!uptime)
        return;
    g_strdelimit(uptime, ",", '.'); /* the JVM writes it in its own locale */
    double entries = jt_leading_number(jt_after(flags, "-XX:LogEventsBufferEntries="));
    if (isnan(entries))
        entries = DEFAULT_ENTRIES;
    for (guint i = 0; i < events->rings->len; i++)
        add_ring(rings, &g_array_index(events->rings, JtEventRing, i), entries, jt_leading_number(uptime));
}
