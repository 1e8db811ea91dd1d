/* The rings pane's columns. */
#pragma once

#include "core/model/table.h"

enum {
    RETENTION,
    OCCUPANCY,
    KIND,
    CAPACITY,
    USED,
    HIGH_WATER,
    RATE,
    LAPS,
    LOOKUPS,
    LOST,
    LOST_RATE,
    LOSS,
    PARTS,
    MEMORY,
    WANTED,
    NEEDED,
    NEEDED_MEMORY,
    SOURCE,
    KNOB,
    NAME,
};

#define JT_QUEUE_WORD "queue"

static inline bool jt_ring_row_is_queue(const JtRow *row)
{
    return g_strcmp0(row->cells[KIND].text, JT_QUEUE_WORD) == 0;
}

/* A JVM's own history of events laps in any warm-up, and is no cause for alarm. */
static inline bool jt_ring_row_is_the_jvms(const JtRow *row)
{
    return g_strcmp0(row->cells[SOURCE].text, "hotspot") == 0;
}
