/* The blocks of one code heap, as its segment map bounds them. That map is read in bulk, and a block's header is not.
 */
#pragma once

#include "core/runtime/hotspot/memory/code_heap.h"

struct JtNmethod;

typedef struct {
    guint32 start, end; /* segments */
    bool is_due;        /* its header is to be read */
    bool held_code;     /* some of its space did, at the last update */
    guint8 kind;        /* a JtBlockKind */
    guint8 group;       /* the code map's */
    struct JtNmethod *nmethod;
} JtBlock;

/* Starts zeroed. */
typedef struct {
    JtVmCodeHeap figures;
    JtBlock *blocks; /* in the order of their addresses */
    guint count;
} JtHeapBlocks;

/* Takes the heap's bounds as they are now. A block whose bounds have not moved is kept. Any other is new and due, and
 * the nmethods of those that are gone are added to `gone`. False, with nothing changed, if the bounds cannot be read or
 * make more than `most` blocks. */
bool jt_heap_blocks_update(JtHeapBlocks *heap, JtPeeker *peeker, const JtVmCodeHeap *now, guint most, GPtrArray *gone);

JtAddressRange jt_heap_blocks_range(const JtHeapBlocks *heap, const JtBlock *block);
/* NULL for an address outside its blocks. */
JtBlock *jt_heap_blocks_find(const JtHeapBlocks *heap, JtAddress address);
