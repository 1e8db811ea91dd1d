#include "core/runtime/hotspot/replies/event_rings.h"

#include "core/model/text.h"

#include <math.h>
#include <string.h>

static void clear_ring(void *data)
{
    g_array_unref(((JtEventRing *)data)->events);
}

static JtEvent read_event(const char *after_label)
{
    const char *text = after_label + strcspn(after_label, " ");
    if (g_str_has_prefix(text, " Thread 0x"))
        text += strlen(" Thread 0x") + strcspn(text + strlen(" Thread 0x"), " ");
    return (JtEvent){jt_leading_number(after_label), text + strspn(text, " ")};
}

JtEvents *jt_events_parse(char *reply)
{
    JtEvents *events = g_new(JtEvents, 1);
    events->text = reply;
    events->rings = g_array_new(FALSE, FALSE, sizeof(JtEventRing));
    g_array_set_clear_func(events->rings, clear_ring);
    GArray *current = NULL;
    for (char *cursor = reply, *line = NULL; (line = jt_next_line(&cursor));) {
        char *count = g_str_has_suffix(line, " events):") ? g_strrstr(line, " (") : NULL;
        if (g_str_has_prefix(line, "Event: ")) {
            JtEvent event = read_event(line + strlen("Event: "));
            if (current && !isnan(event.time))
                g_array_append_val(current, event);
        } else if (count && events->rings->len < JT_MAX_EVENT_RINGS) {
            current = g_array_new(FALSE, FALSE, sizeof(JtEvent));
            g_array_append_val(events->rings, ((JtEventRing){line, jt_leading_number(count + 2), current}));
            *count = '\0';
        }
    }
    return events;
}

void jt_events_free(JtEvents *events)
{
    g_array_unref(events->rings);
    g_free(events->text);
    g_free(events);
}
