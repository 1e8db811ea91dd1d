/* The code heaps, and whether the compiler has stopped, by the best route that is open. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/commands/link.h"

typedef struct {
    JtCodeHeaps answer;
    double used, times_full; /* of all heaps at the last reading; NAN before the first */
    double moved_at;         /* when `used` was last seen to change, on the looks' clock */
    bool filled_last;        /* nothing has changed since the cache was seen to fill */
} JtHeapReader;

void jt_heap_reader_init(JtHeapReader *reader);
void jt_heap_reader_clear(JtHeapReader *reader);

const JtCodeHeaps *jt_heap_reader_read(JtHeapReader *reader, JtLink *link, GError **error);
