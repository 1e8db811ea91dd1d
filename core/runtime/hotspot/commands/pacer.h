/* Spaces out a command that has become costly to a busy JVM, so that on average it takes a millisecond of each look.
 */
#pragma once

#include "core/runtime/hotspot/commands/link.h"

#define JT_PACED_SECONDS 0.001
#define JT_MOST_SKIPPED_LOOKS 4

/* Starts zeroed. */
typedef struct {
    int skips;
} JtPacer;

/* Whether this look should do without the command. Call it once a look. */
static inline bool jt_pacer_skips(JtPacer *pacer, const JtLink *link)
{
    bool skips = pacer->skips > 0 && !link->context->look.one_shot;
    pacer->skips -= skips;
    return skips;
}

/* After the command, which began at that g_get_monotonic_time(). Over a network its time says nothing of its cost. */
static inline void jt_pacer_charge(JtPacer *pacer, const JtLink *link, gint64 start)
{
    double seconds = link->jvm ? (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC : 0;
    pacer->skips = (int)CLAMP(seconds / JT_PACED_SECONDS - 1, 0, JT_MOST_SKIPPED_LOOKS);
}
