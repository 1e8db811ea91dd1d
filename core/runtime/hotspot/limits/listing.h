/* The answers on a JVM's limits: the list of them, and what holds for one method. */
#pragma once

#include "core/runtime/hotspot/limits/reading.h"

/* Starts zeroed. */
typedef struct {
    JtLimitList answer;
    JtDirectives *directives;
    /* The JVM names only the last method that failed, so failures are counted as they are seen. */
    GHashTable *failures; /* by a node ceiling's pattern */
    double bailouts;
} JtLimitListing;

const JtLimitList *jt_limit_listing_read(JtLimitListing *listing, JtLink *link, GError **error);
void jt_limit_listing_clear(JtLimitListing *listing);

/* Starts zeroed. */
typedef struct {
    JtLimitLookup answer;
    JtDirectives *directives;
} JtDirectiveLookup;

/* While the JVM cannot be read, its last directives stand. */
const JtLimitLookup *jt_directive_lookup_read(JtDirectiveLookup *lookup, JtLink *link, GError **error);
void jt_directive_lookup_clear(JtDirectiveLookup *lookup);
