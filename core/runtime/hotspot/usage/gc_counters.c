#include "core/runtime/hotspot/usage/gc_counters.h"

#include <math.h>

/* Each collector has some of these numbers, and not always the first. */
#define COLLECTORS 4
#define GENERATIONS 2
#define SPACES 3

static double read_numbered(const JtPerfData *counters, const char *group, int number, const char *figure)
{
    char name[64];
    g_snprintf(name, sizeof name, "sun.gc.%s.%d.%s", group, number, figure);
    return jt_perfdata_number(counters, name);
}

/* The sum of those that are known. */
static double add(double sum, double figure)
{
    if (isnan(figure))
        return sum;
    return isnan(sum) ? figure : sum + figure;
}

JtPauses jt_pauses_read(const JtPerfData *counters)
{
    JtPauses pauses = {.collections = NAN, .operations = jt_perfdata_number(counters, "sun.threads.vmOperationTime")};
    for (int i = 0; i < COLLECTORS; i++) {
        double time = read_numbered(counters, "collector", i, "time");
        if (isnan(time))
            continue;
        pauses.collections = add(pauses.collections, time);
        pauses.is_collecting |= read_numbered(counters, "collector", i, "lastEntryTime") >
                                read_numbered(counters, "collector", i, "lastExitTime");
    }
    return pauses;
}

double jt_pauses_gc_share(const JtPauses *before, const JtPauses *after)
{
    double collections = after->collections - before->collections;
    double operations = after->operations - before->operations;
    if (isnan(collections) || isnan(operations))
        return NAN;
    if (after->is_collecting && collections <= 0) /* one collection has taken all the time, and is not counted yet */
        return 1;
    if (collections <= 0)
        return 0;
    return collections / fmax(operations, collections);
}

double jt_heap_used(const JtPerfData *counters)
{
    static const char *const figures[SPACES] = {"space.0.used", "space.1.used", "space.2.used"};
    double used = NAN;
    for (int generation = 0; generation < GENERATIONS; generation++)
        for (int space = 0; space < SPACES; space++)
            used = add(used, read_numbered(counters, "generation", generation, figures[space]));
    return used;
}

double jt_heap_maximum(const JtPerfData *counters)
{
    double young = read_numbered(counters, "generation", 0, "maxCapacity");
    double old = read_numbered(counters, "generation", 1, "maxCapacity");
    /* Only these divide the heap for good. With the others, either generation can take all of it. */
    const char *name = jt_perfdata_text(counters, "sun.gc.collector.0.name");
    bool is_divided = name && (g_str_has_prefix(name, "Serial") || g_str_has_prefix(name, "Parallel") ||
                               g_str_has_prefix(name, "PSScavenge") || g_str_has_suffix(name, "Copy"));
    return is_divided ? young + old : old;
}
