/* The rings pane's columns, and the sources that fill them. */
#pragma once

#include "core/collect/sample.h"
#include "core/model/rate.h"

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

/* One sample's table while it is being filled, and what is remembered of each ring from the sample before. */
typedef struct {
    JtTable *table;
    double seconds;
    GHashTable *before, *after;
} JtRingTable;

/* NULL if the key is taken. */
JtRow *jt_rings_add(JtRingTable *rings, const char *source, const char *key, const char *name, bool queue);
/* Sets the row's rate from a count of entries written, which wraps at `modulus` unless that is 0. */
void jt_rings_count_writes(JtRingTable *rings, JtRow *row, double written, double modulus);

extern const JtSchema jt_part_schema;
extern const JtSchema jt_matsa_thread_schema;

void jt_rings_add_log4j(JtRingTable *rings, JtSample *sample);
void jt_rings_add_probe(JtRingTable *rings, const JtSegment *segment);
bool jt_rings_add_hotspot(JtRingTable *rings, JtSample *sample, GError **error);
void jt_rings_add_uring(JtRingTable *rings, const JtProcess *process, const GArray *descriptors);

/* What a MaTSa log says of its history: a race whose earlier stack is missing is a lookup that was lost. */
typedef struct {
    double races, lost;
    bool ended; /* it closed with no race at all */
    bool in_previous;
    char *thread;        /* of that earlier access */
    GHashTable *threads; /* name -> its races and losses */
} JtMatsaLog;

bool jt_matsa_read_line(JtMatsaLog *log, const char *line);
void jt_matsa_clear(JtMatsaLog *log);
void jt_rings_add_matsa(JtRingTable *rings, const JtMatsaLog *log);

void jt_rings_draw_summary(JtPen *pen, const JtScene *scene);
void jt_rings_draw_detail(JtPen *pen, const JtScene *scene);
