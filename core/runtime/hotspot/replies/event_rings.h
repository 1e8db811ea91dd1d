/* HotSpot's own event rings, as `VM.events` prints them and, on JDK 11, `VM.info`. */
#pragma once

#include <glib.h>

#define JT_MAX_EVENT_RINGS 64

typedef struct {
    double time;      /* the JVM's uptime */
    const char *text; /* after the time and the thread */
} JtEvent;

typedef struct {
    const char *name;
    double count;   /* how many it holds, by its heading */
    GArray *events; /* of JtEvent, oldest first */
} JtEventRing;

typedef struct {
    char *text;
    GArray *rings; /* of JtEventRing */
} JtEvents;

/* Takes over the reply. */
JtEvents *jt_events_parse(char *reply);
void jt_events_free(JtEvents *events);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtEvents, jt_events_free)
