/* The compiled methods of a running JVM, from `Compiler.codelist`. */
#pragma once

#include <stdbool.h>

typedef struct {
    double id, tier, size;
    bool in_use;
    const char *name; /* as HotSpot spells it, in the reply */
} JtCodelistEntry;

/* Cuts the next one out of the reply in place. False at the end. */
bool jt_codelist_next(char **cursor, JtCodelistEntry *code);
