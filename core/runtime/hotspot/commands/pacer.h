/* Spaces out a command that has become costly to a busy JVM, so that on average it takes a millisecond of each sample.
 */
#pragma once

#include "core/collect/sample.h"

#define JT_PACED_SECONDS 0.001
#define JT_MOST_SKIPPED_SAMPLES 4

/* Starts zeroed. */
typedef struct {
    int skips;
} JtPacer;

/* Whether this sample should do without the command. Call it once a sample. */
static inline bool jt_pacer_skips(JtPacer *pacer, const JtSample *sample)
{
    bool skips = pacer->skips > 0 && !sample->demand.whole;
    pacer->skips -= skips;
    return skips;
}

/* After the command, which began at that g_get_monotonic_time(). Over a network its time says nothing of its cost. */
static inline void jt_pacer_charge(JtPacer *pacer, const JtSample *sample, gint64 start)
{
    double seconds = sample->source->jvm ? (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC : 0;
    pacer->skips = (int)CLAMP(seconds / JT_PACED_SECONDS - 1, 0, JT_MOST_SKIPPED_SAMPLES);
}
