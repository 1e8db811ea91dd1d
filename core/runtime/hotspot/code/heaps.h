/* The code heaps, and whether the compiler has stopped, by the best route that is open. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/commands/link.h"

typedef struct {
    JtCodeHeaps answer;
    double compiles, times_full; /* at the last reading; NAN before the first */
    guint64 read_in;             /* the number of that look */
    bool seems_stopped;
} JtHeapReader;

void jt_heap_reader_init(JtHeapReader *reader);
void jt_heap_reader_clear(JtHeapReader *reader);

const JtCodeHeaps *jt_heap_reader_read(JtHeapReader *reader, JtLink *link, GError **error);
