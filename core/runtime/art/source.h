/* One process of ART's as a source: found in a file of dumps, or an app on a device. */
#pragma once

#include "core/runtime/art/dumps.h"
#include "core/runtime/source.h"

#define JT_ART "art"

typedef struct {
    JtSource source;
    const JtArtProcess *process; /* NULL while there is no dump */
    bool on_device;              /* and then, as of the last look: */
    double uptime, rss, jit_cpu;
    double saver_waits; /* of the saver's thread so far; NAN if it has none */
} JtArtSource;

/* Borrows the process. */
JtSource *jt_art_source_new(const JtArtProcess *process, const JtSource *file);
