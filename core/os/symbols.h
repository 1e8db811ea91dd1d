/* The dynamic symbols of a library, from its image in another process. The file may lie in another root, or have been
 * replaced by an upgrade. */
#pragma once

#include "core/os/peeker.h"

typedef struct {
    JtPeeker *peeker;
    JtAddress base; /* where the start of the file is mapped */
    JtAddress hash, symbols, names;
} JtSymbols;

/* False unless a 64-bit little-endian library with a GNU hash table is mapped at `base`. */
bool jt_symbols_open(JtSymbols *symbols, JtPeeker *peeker, JtAddress base);
/* 0 if there is none of that name. */
JtAddress jt_symbols_find(const JtSymbols *symbols, const char *name);
