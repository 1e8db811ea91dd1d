/* Which Truffle call target some machine code is of. HotSpot files all such code under one Java method, but keeps the
 * name that its compiler gave it at the end of the code's data. */
#pragma once

#include "core/runtime/hotspot/memory/vm.h"

typedef struct {
    char *name;       /* of the call target, without the mark of a split; NULL for other code */
    guint64 identity; /* the same for all code of one call target. 0 where that cannot be told */
    guint8 tier;      /* Truffle's own */
} JtGuestCode;

/* `blob` is an nmethod. False unless its data ends just as that of a call target does. */
bool jt_guest_code_read(const JtVm *vm, JtPeeker *peeker, JtAddress blob, JtGuestCode *code);
/* The same from the last bytes of that data, of which there is a multiple of 8. */
bool jt_guest_code_parse(const guint8 *bytes, size_t size, JtGuestCode *code);
