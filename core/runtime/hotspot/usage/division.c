#include "core/runtime/hotspot/usage/division.h"

#define MIB (1024.0 * 1024.0)

/* A move of the RSS calls for a measurement, but only once so many times the cost of the last one has passed. */
#define SMALL_MOVE MIB
#define SMALL_MOVE_SHARE 0.01
#define SMALL_MOVE_PAUSE 4000
#define LARGE_MOVE_LEAST (8 * MIB)
#define LARGE_MOVE_MOST (64 * MIB)
#define LARGE_MOVE_SHARE 0.1
#define LARGE_MOVE_PAUSE 100

/* Smaller compiles use the same memory again and again, so what the process gains meanwhile need not be theirs. */
#define LARGE_COMPILE (32 * MIB)
/* What a new thread's stack may come to hold. */
#define STACK_ALLOWANCE MIB
/* The areas count as current while they are this close to the RSS. */
#define TOLERATED_SHARE 0.03
#define TOLERATED (2 * MIB)

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

bool jt_division_look(JtDivision *division, const JtMemorySigns *signs)
{
    division->most_compiling = fmax(division->most_compiling, fmax(signs->most_compiling, signs->compiling));
    if (!division->is_measured)
        return true;
    double move = fabs(signs->rss - division->signs.rss);
    double pause = signs->seconds - division->signs.seconds;
    bool has_gained_counters = isnan(division->signs.metadata) && !isnan(signs->metadata);
    if (has_gained_counters || move >= CLAMP(LARGE_MOVE_SHARE * signs->rss, LARGE_MOVE_LEAST, LARGE_MOVE_MOST))
        return pause >= LARGE_MOVE_PAUSE * division->cost;
    return move >= fmax(SMALL_MOVE, SMALL_MOVE_SHARE * signs->rss) && pause >= SMALL_MOVE_PAUSE * division->cost;
}

/* All that no mapping tells apart: metaspace, and what malloc and the libraries hold. */
static double unsorted(const JtMappedAreas *mapped)
{
    return fmax(mapped->total - or_zero(mapped->heap) - mapped->code - mapped->stacks - mapped->archive, 0);
}

static double metadata_of(const JtMappedAreas *mapped, const JtMemorySigns *signs)
{
    return isnan(signs->metadata) ? NAN : CLAMP(signs->metadata, 0, unsorted(mapped));
}

/* What the compiler and `other` share. */
static double native(const JtMappedAreas *mapped, const JtMemorySigns *signs)
{
    return unsorted(mapped) - or_zero(metadata_of(mapped, signs));
}

/* What the compiler holds, once the native memory has moved so far since the measurement. malloc keeps much of what a
 * compile frees, so a large compile's memory stays the compiler's until the native memory falls. */
static double held_by_compiler(const JtDivision *division, double move)
{
    if (move < 0)
        return fmax(division->retained + move, 0);
    if (division->most_compiling < LARGE_COMPILE)
        return division->retained;
    return division->retained + CLAMP(division->most_compiling - or_zero(division->signs.compiling), 0, move);
}

void jt_division_measure(JtDivision *division, const JtMemorySigns *signs, const JtMappedAreas *mapped, double tracked,
                         double cost)
{
    double room = native(mapped, signs);
    double held = 0;
    if (division->is_measured)
        held = held_by_compiler(division, room - native(&division->mapped, &division->signs));
    *division = (JtDivision){
        .is_measured = true,
        .mapped = *mapped,
        .signs = *signs,
        .cost = cost,
        .retained = fmin(fmax(held, fmax(signs->compiling, tracked)), room),
        .most_compiling = or_zero(signs->compiling),
    };
}

/* The most that the heap and the stacks can have grown by since the measurement. NAN if that has no bound. */
static double unseen_growth(const JtDivision *division, const JtMemorySigns *signs)
{
    if (division->mapped.repeats > 0)
        return NAN;
    double new_threads = MAX(signs->threads - division->signs.threads, 0);
    return signs->heap_size - division->mapped.heap + new_threads * STACK_ALLOWANCE;
}

/* Places as much of the growth since the measurement as is sure, and returns the rest. */
static double place_growth(const JtDivision *division, const JtMemorySigns *signs, double growth, JtAreaUse *areas)
{
    double compiling = or_zero(signs->compiling - division->signs.compiling);
    double of_compiler = CLAMP(compiling, 0, growth);
    areas[JT_AREA_COMPILER].rss += of_compiler;
    growth -= of_compiler;

    double of_classes = CLAMP(or_zero(signs->metadata - division->signs.metadata), 0, growth);
    areas[JT_AREA_METASPACE].rss += of_classes;
    growth -= of_classes;

    double of_ended_compiles = fmax(division->most_compiling - or_zero(signs->compiling), 0);
    double of_other = CLAMP(or_zero(growth - of_ended_compiles - unseen_growth(division, signs)), 0, growth);
    areas[JT_AREA_OTHER].rss += of_other;
    return growth - of_other;
}

bool jt_division_fill(const JtDivision *division, const JtMemorySigns *signs, JtAreaUse areas[JT_AREAS])
{
    const JtMappedAreas *mapped = &division->mapped;
    bool knows_compiler = !isnan(signs->compiling) || division->retained > 0;
    double metadata = metadata_of(mapped, &division->signs);
    areas[JT_AREA_HEAP].rss = mapped->heap;
    areas[JT_AREA_COMPILER].rss = knows_compiler ? division->retained : NAN;
    areas[JT_AREA_CODE].rss = mapped->code;
    areas[JT_AREA_METASPACE].rss = metadata + mapped->archive;
    areas[JT_AREA_STACKS].rss = mapped->stacks;
    areas[JT_AREA_OTHER].rss = native(mapped, &division->signs) - division->retained;
    if (isnan(metadata))
        areas[JT_AREA_OTHER].rss += mapped->archive;

    double move = signs->rss - division->signs.rss;
    if (move >= SMALL_MOVE)
        move = place_growth(division, signs, move, areas);
    return fabs(move) <= fmax(TOLERATED, TOLERATED_SHARE * signs->rss);
}
