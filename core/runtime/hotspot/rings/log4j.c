#include "core/runtime/hotspot/rings/log4j.h"

#include "core/model/json.h"
#include "core/model/text.h"

#include <string.h>

#define DOMAIN "org.apache.logging.log4j2:"
#define MOST_RINGS 1000

static const struct {
    const char *pattern, *size, *remaining, *label;
} kinds[] = {
    {DOMAIN "component=AsyncLoggerRingBuffer,*", "BufferSize", "RemainingCapacity", "async loggers"},
    {DOMAIN "subtype=RingBuffer,*", "BufferSize", "RemainingCapacity", "async logger"},
    {DOMAIN "component=AsyncAppenders,*", "QueueCapacity", "QueueRemainingCapacity", "async appender"},
};

static double figure(const json_t *attributes, const char *name)
{
    const char *text = jt_json_get_text(attributes, name); /* a long can arrive as a string */
    return text ? jt_leading_number(text) : jt_json_get_number(attributes, name);
}

static void add_ring(JtRings *rings, size_t kind, const char *mbean, const json_t *attributes)
{
    const char *own = jt_after(mbean, "name=");
    g_autofree char *name =
        g_strdup_printf("log4j %s %.*s", kinds[kind].label, own ? (int)strcspn(own, ",") : 0, own ? own : "");
    JtRing *ring = jt_rings_add(rings, "log4j", mbean, g_strchomp(name), JT_QUEUE);
    ring->capacity = figure(attributes, kinds[kind].size);
    ring->used = ring->capacity - figure(attributes, kinds[kind].remaining);
}

void jt_log4j_add_rings(JtLink *link, JtRings *rings)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autofree char *command =
            g_strjoin(" ", JT_READ_MBEANS, kinds[kind].pattern, kinds[kind].size, kinds[kind].remaining, NULL);
        g_autofree char *reply = jt_link_query(link, command, 0, NULL);
        g_autoptr(json_t) mbeans = reply ? jt_json_parse(reply, strlen(reply), NULL) : NULL;
        for (void *each = json_object_iter(mbeans); each && rings->list->len < MOST_RINGS;
             each = json_object_iter_next(mbeans, each))
            add_ring(rings, kind, json_object_iter_key(each), json_object_iter_value(each));
    }
}
