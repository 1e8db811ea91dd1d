/* Divides a JVM's RSS among its areas, from a measurement of its mappings now and then, and from what is cheap to read
 * at every look. It does no reading itself. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/usage/areas.h"

/* What is known at every look. All but the first and the last are bytes, and NAN where unknown. */
typedef struct {
    double seconds;
    double rss;
    double heap_size;      /* the most that the heap can grow to */
    double metadata;       /* of its classes */
    double compiling;      /* what the running compiles have taken */
    double most_compiling; /* the same, with each thread at its highest since the last look */
    int threads;
} JtMemorySigns;

/* Starts zeroed. */
typedef struct {
    bool is_measured;
    JtMappedAreas mapped;  /* by the last measurement */
    JtMemorySigns signs;   /* at that time */
    double cost;           /* of that, in seconds of CPU */
    double retained;       /* what the compiler had taken by then, and the process had not given back */
    double most_compiling; /* since then */
} JtDivision;

/* Call it at every look. True if a measurement is worth its cost. */
bool jt_division_look(JtDivision *division, const JtMemorySigns *signs);
/* `tracked` is what Native Memory Tracking counts for the compiler at this moment, or NAN. */
void jt_division_measure(JtDivision *division, const JtMemorySigns *signs, const JtMappedAreas *mapped, double tracked,
                         double cost);
/* Sets each area's `rss`. False if the RSS has moved noticeably since the measurement, in a way that these leave out.
 */
bool jt_division_fill(const JtDivision *division, const JtMemorySigns *signs, JtAreaUse areas[JT_AREAS]);
