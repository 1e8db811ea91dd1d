/* What the functions that turn one record into an event share. */
#pragma once

#include "core/runtime/hotspot/jfr/writer.h"

typedef struct {
    JtJfrWriter writer;
    JtJfrPools *pools;
    bool is_short;                        /* it is cut off or damaged, so its last events lack their names */
    double start, start_ticks, frequency; /* seconds since 1970, and the ticks then and each second */
} JtJfrChunk;

typedef struct {
    const JtJfrChunk *chunk;
    const JtJfrRecord *record;
    GString *texts[4];
} JtJfrReading;

static inline double jt_jfr_read_number(const JtJfrReading *reading, const char *field)
{
    return jt_jfr_number(reading->record, field);
}

/* In seconds, or NAN. */
static inline double jt_jfr_read_duration(const JtJfrReading *reading)
{
    double seconds = jt_jfr_read_number(reading, "duration") / reading->chunk->frequency;
    return seconds >= 0 && isfinite(seconds) ? seconds : NAN;
}

/* NULL if it is empty. It lasts until that buffer is used again. */
static inline const char *jt_jfr_read_text(const JtJfrReading *reading, const char *field, int buffer)
{
    GString *text = g_string_truncate(reading->texts[buffer], 0);
    return jt_jfr_text(reading->chunk->pools, reading->record, field, text);
}

static inline const char *jt_jfr_read_method(const JtJfrReading *reading, const char *field)
{
    return jt_jfr_method(reading->chunk->pools, reading->record, field);
}
