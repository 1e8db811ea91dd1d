/* Events sampled from what every JVM keeps anyway: its rings of the last compiles and traps or, without them, the last
 * method in its counters. Each event is one that was seen, and stands for no other. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"
#include "core/runtime/jit_event.h"

/* Starts zeroed. */
typedef struct {
    bool saw_compiles, saw_traps;
    bool ringless; /* the JVM answers, but keeps no rings: -XX:-LogEvents */
    double last_id, last_trap, total;
    double traps_lapped_at;                       /* on the looks' clock */
    double classes_at_compiles, classes_at_traps; /* how many had been loaded at the latest sighting of each */
    guint64 identity;                             /* of the latest sighted compile */
} JtRingSampler;

/* A number that rises as the JVM compiles: its count of compiles or, without hsperfdata, the newest id in its ring.
 * NAN where it has neither. */
double jt_compile_progress(JtLink *link);
/* Takes the best look that the target allows, at the `kinds` of COMPILED and TRAPPED. Fails if it allows none. */
bool jt_ring_sampler_read(JtRingSampler *sampler, JtLink *link, unsigned kinds, const JtJitSink *sink, GError **error);
