/* The heaps of the code cache, from the figures that each keeps of itself. */
#pragma once

#include "core/runtime/hotspot/memory/vm.h"

/* HotSpot has up to four. */
#define JT_MOST_CODE_HEAPS 8

/* A heap is a row of blocks, used or free. Each is a whole number of segments. */
typedef struct {
    char name[48]; /* as Compiler.codecache has it */
    JtAddress start;
    JtAddress segment_map; /* a byte for each segment, which is 0 where a block starts */
    guint segment_shift;
    guint32 segments; /* in blocks; the rest of the heap has never been used */
    double size, used;
    double most_used, times_full; /* NAN on JDK 8 */
} JtVmCodeHeap;

typedef struct {
    guint count;
    JtVmCodeHeap heaps[JT_MOST_CODE_HEAPS];
} JtVmCodeHeaps;

/* False if the figures do not agree with each other. */
bool jt_vm_code_heaps_read(const JtVm *vm, JtPeeker *peeker, JtVmCodeHeaps *heaps);
