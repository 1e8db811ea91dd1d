/* Sorts a JVM's mappings into its heap, its code, its stacks and the rest. */
#pragma once

#include "core/os/mappings.h"

/* Where a JVM says that its areas lie. What is missing is told by the look of the mappings, as far as that is sure. */
typedef struct {
    JtAddressRange heap; /* or empty */
    double heap_size;    /* the most that it can grow to, or NAN */
    GArray *code;        /* of JtAddressRange, or NULL */
    GArray *stacks;      /* the same. Threads that run no Java code need not be among them */
} JtLandmarks;

/* Resident bytes. */
typedef struct {
    double total;   /* with each page once */
    double repeats; /* what the kernel's RSS has on top of that, since ZGC maps a page up to three times */
    double heap;    /* NAN if it cannot be found */
    double code, stacks;
    double archive; /* of classes, which CDS maps from a file */
} JtMappedAreas;

JtMappedAreas jt_areas_measure(const GArray *mappings, const JtLandmarks *landmarks);
