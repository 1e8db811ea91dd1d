/* One JVM of the list. */
#pragma once

#include "core/model/snapshot.h"

typedef enum {
    JT_FROM_JITTOP,  /* Prometheus scrapes a `jittop serve` that watches it */
    JT_FROM_SERVICE, /* Prometheus scrapes the JVM's own page */
} JtListedKind;

typedef struct {
    JtListedKind kind;
    char *instance; /* Prometheus's label: untrusted, and never an address to connect to */
    char *matchers; /* for the braces of a query: they select its series alone, and each has a comma after it */
    /* It is `closed`. For JT_FROM_JITTOP its id is the one that its server gives it. */
    JtSnapshot *snapshot;
} JtListedJvm;
