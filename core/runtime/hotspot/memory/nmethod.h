/* The header of one block of the code cache, and of the compiled method that it may hold. HotSpot calls that an
 * nmethod. */
#pragma once

#include "core/runtime/hotspot/memory/vm.h"

typedef enum {
    JT_BLOCK_UNSETTLED, /* it is being made, split or merged, so its header does not fit it */
    JT_BLOCK_FREE,
    JT_BLOCK_OTHER, /* a stub, an adapter, the wrapper of a native method, or code whose class is gone */
    JT_BLOCK_NMETHOD,
} JtBlockKind;

typedef struct {
    guint32 id;
    guint32 code_size;
    gint32 osr_bci; /* negative unless it replaces a running loop */
    guint8 tier;
    bool in_use; /* it has not been thrown away */
    JtAddress method;
} JtNmethodHeader;

/* Fills `header` for JT_BLOCK_NMETHOD only. */
JtBlockKind jt_block_read(const JtVm *vm, JtPeeker *peeker, JtAddressRange block, guint segment_shift,
                          JtNmethodHeader *header);
