/* The answer on queues and history rings. One target can have those of several runtimes, so each adds its own. */
#pragma once

#include "core/runtime/answers.h"

typedef enum {
    JT_QUEUE,          /* a consumer drains it */
    JT_OVERWRITE_RING, /* new entries replace the oldest */
} JtRingKind;

typedef struct {
    const char *route;
    char *key; /* stable from look to look, among the rings of its route */
    char *name;
    JtRingKind kind;
    double capacity, used, high_water; /* entries */
    double written;                    /* a count of entries, from which a rate can be had */
    double wraps_at;                   /* of that count; 0 if it does not */
    double rate;                       /* where there is no such count */
    double laps, lookups, lost;
    double parts, memory;
    const char *knob; /* which sets its size */
    JtTable *details; /* of jt_part_schema or jt_ring_thread_schema, or NULL */
} JtRing;

typedef enum {
    JT_CHEAP_RINGS, /* only alerts will read them, so those that are costly and raise none are left out */
    JT_ALL_RINGS,
} JtRingScope;

typedef struct {
    JtBasis basis;   /* its `none` is NULL unless the target is of a kind that has rings */
    GArray *list;    /* of JtRing */
    GError *failure; /* why some that the target has could not be read, or NULL */
} JtRings;

void jt_rings_init(JtRings *rings);
void jt_rings_clear(JtRings *rings);
/* A ring of unknowns, for the caller to fill before it adds another. */
JtRing *jt_rings_add(JtRings *rings, const char *route, const char *key, const char *name, JtRingKind kind);

enum { JT_PART_NUMBER, JT_PART_EPOCH, JT_PART_STATE };
#define JT_PART_FILLING "filling"
extern const JtSchema jt_part_schema;

enum { JT_RING_THREAD_LOOKUPS, JT_RING_THREAD_LOST, JT_RING_THREAD_NAME };
extern const JtSchema jt_ring_thread_schema;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtRings, jt_rings_clear)
