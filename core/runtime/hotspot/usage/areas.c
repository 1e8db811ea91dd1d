#include "core/runtime/hotspot/usage/areas.h"

#include <math.h>
#include <string.h>

#define MIB ((JtAddress)1 << 20)
/* With compressed pointers the heap lies this low, where the kernel puts nothing of its own accord. HotSpot first tries
 * to make it end at one of these two limits. */
#define LOWEST_HEAP (16 * MIB)
#define UNSCALED_HEAP_END (4096 * MIB)
#define COMPRESSED_HEAP_END (32768 * MIB)
#define HEAP_ALIGNMENT (2 * MIB)
/* Each place that is tried costs a walk over the mappings. */
#define MOST_TRIES 2048

/* A stack lies just above a guard of a few pages. */
#define LARGEST_GUARD (256 << 10)
#define LARGEST_USUAL_STACK (8 * MIB)
/* glibc's arenas start at multiples of this, and can follow the unused end of another. */
#define ARENA_ALIGNMENT (64 * MIB)

static const JtMemoryMapping *mapping_at(const GArray *mappings, guint index)
{
    return &g_array_index(mappings, JtMemoryMapping, index);
}

static JtAddress size_of(JtAddressRange range)
{
    return range.end - range.start;
}

static bool is_anonymous(const JtMemoryMapping *mapping)
{
    return !*mapping->name || g_str_has_prefix(mapping->name, "[anon");
}

static bool is_zgc_heap(const JtMemoryMapping *mapping)
{
    return g_str_has_prefix(mapping->name, "memfd:java_heap");
}

static bool is_archive(const JtMemoryMapping *mapping)
{
    return strstr(mapping->name, ".jsa") != NULL;
}

/* CDS maps objects from its archive into the heap. */
static bool may_be_heap(const JtMemoryMapping *mapping)
{
    return !mapping->is_executable && (is_anonymous(mapping) || is_archive(mapping));
}

/* The end of the mapping in which `size` bytes from the start of this one end, or 0 if they cannot all be a heap. */
static JtAddress end_of_run(const GArray *mappings, guint first, JtAddress size)
{
    JtAddress start = mapping_at(mappings, first)->range.start;
    JtAddress end = start;
    for (guint i = first; i < mappings->len && end - start < size; i++) {
        const JtMemoryMapping *mapping = mapping_at(mappings, i);
        if (mapping->range.start != end || !may_be_heap(mapping))
            return 0;
        end = mapping->range.end;
    }
    return end - start >= size ? end : 0;
}

/* How well the mappings from one on fit a heap of that size. Class space can look much the same. */
typedef enum { NO_FIT, FITS_EXACTLY, FITS_LOW, FITS_AT_TOP } Fit;

static Fit judge_fit(const GArray *mappings, guint first, JtAddress size)
{
    const JtMemoryMapping *mapping = mapping_at(mappings, first);
    JtAddress end = mapping->range.start + size;
    JtAddress mapped_end = end_of_run(mappings, first, size);
    if (!mapped_end || is_archive(mapping))
        return NO_FIT;
    if (end == UNSCALED_HEAP_END || end == COMPRESSED_HEAP_END)
        return FITS_AT_TOP;
    bool stands_apart = first == 0 || mapping_at(mappings, first - 1)->range.end != mapping->range.start;
    if (end < COMPRESSED_HEAP_END)
        return stands_apart ? FITS_LOW : NO_FIT;
    return mapped_end == end ? FITS_EXACTLY : NO_FIT;
}

/* The range that fits best, or an empty one if two fit as well. */
static JtAddressRange find_heap(const GArray *mappings, double heap_size)
{
    JtAddressRange found = {0};
    if (!(heap_size >= (double)HEAP_ALIGNMENT && heap_size < (double)G_MAXINT64))
        return found;
    JtAddress size = (JtAddress)heap_size / MIB * MIB; /* G1 adds a few bytes to its counters */
    Fit best = NO_FIT;
    for (guint i = 0, tries = 0; i < mappings->len && best != FITS_AT_TOP; i++) {
        JtAddress start = mapping_at(mappings, i)->range.start;
        if (start < LOWEST_HEAP || start % HEAP_ALIGNMENT != 0)
            continue;
        if (++tries > MOST_TRIES)
            return (JtAddressRange){0};
        Fit fit = judge_fit(mappings, i, size);
        if (fit == best)
            found = (JtAddressRange){0};
        else if (fit > best)
            found = (JtAddressRange){.start = start, .end = start + size};
        best = MAX(best, fit);
    }
    return found;
}

static JtAddress overlap(JtAddressRange a, JtAddressRange b)
{
    JtAddress start = MAX(a.start, b.start);
    JtAddress end = MIN(a.end, b.end);
    return end > start ? end - start : 0;
}

/* Ranges that are walked beside the mappings, lowest first. */
typedef struct {
    GArray *ranges;
    guint next;
} Walk;

static int lowest_first(const void *left, const void *right)
{
    JtAddress a = ((const JtAddressRange *)left)->start;
    JtAddress b = ((const JtAddressRange *)right)->start;
    return (a > b) - (a < b);
}

/* Sorts a copy, and leaves out a range that overlaps the one before. */
static GArray *sort_ranges(const GArray *ranges)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(JtAddressRange));
    if (ranges)
        g_array_append_vals(sorted, ranges->data, ranges->len);
    g_array_sort(sorted, lowest_first);
    GArray *apart = g_array_sized_new(FALSE, FALSE, sizeof(JtAddressRange), sorted->len);
    JtAddress end = 0;
    for (guint i = 0; i < sorted->len; i++) {
        JtAddressRange range = g_array_index(sorted, JtAddressRange, i);
        if (range.start >= end && range.end > range.start) {
            g_array_append_val(apart, range);
            end = range.end;
        }
    }
    return apart;
}

static JtAddress bytes_covered(Walk *walk, JtAddressRange mapped)
{
    const JtAddressRange *ranges = (const JtAddressRange *)walk->ranges->data;
    while (walk->next < walk->ranges->len && ranges[walk->next].end <= mapped.start)
        walk->next++;
    JtAddress covered = 0;
    for (guint i = walk->next; i < walk->ranges->len && ranges[i].start < mapped.end; i++)
        covered += overlap(ranges[i], mapped);
    return covered;
}

/* The kernel joins neighbours that are alike into one mapping. This is what must be resident in a part of it. */
static double resident_in(const JtMemoryMapping *mapping, JtAddress covered)
{
    return covered ? fmax(mapping->rss - (double)(size_of(mapping->range) - covered), 0) : 0;
}

static bool looks_like_stack(const JtMemoryMapping *mapping, const JtMemoryMapping *below)
{
    if (g_str_equal(mapping->name, "[stack]"))
        return true;
    bool is_guarded = below && below->is_closed && is_anonymous(below) && below->range.end == mapping->range.start &&
                      size_of(below->range) <= LARGEST_GUARD;
    return is_guarded && is_anonymous(mapping) && mapping->is_writable &&
           size_of(mapping->range) <= LARGEST_USUAL_STACK && mapping->range.start % ARENA_ALIGNMENT != 0;
}

static bool looks_like_code(const JtMemoryMapping *mapping)
{
    return is_anonymous(mapping) && mapping->is_writable && mapping->is_executable;
}

static bool has_zgc_heap(const GArray *mappings)
{
    for (guint i = 0; i < mappings->len; i++)
        if (is_zgc_heap(mapping_at(mappings, i)))
            return true;
    return false;
}

JtMappedAreas jt_areas_measure(const GArray *mappings, const JtLandmarks *landmarks)
{
    bool is_zgc = has_zgc_heap(mappings);
    JtAddressRange heap = is_zgc ? (JtAddressRange){0} : landmarks->heap;
    if (!is_zgc && !heap.end)
        heap = find_heap(mappings, landmarks->heap_size);
    g_autoptr(GArray) code_ranges = sort_ranges(landmarks->code);
    g_autoptr(GArray) stack_ranges = sort_ranges(landmarks->stacks);
    Walk code = {.ranges = code_ranges};
    Walk stacks = {.ranges = stack_ranges};

    JtMappedAreas areas = {.heap = is_zgc || heap.end ? 0 : NAN};
    for (guint i = 0; i < mappings->len; i++) {
        const JtMemoryMapping *mapping = mapping_at(mappings, i);
        JtAddress in_heap = overlap(heap, mapping->range);
        JtAddress in_code = bytes_covered(&code, mapping->range);
        JtAddress in_stacks = bytes_covered(&stacks, mapping->range);
        double once = is_zgc_heap(mapping) ? fmin(mapping->pss, mapping->rss) : mapping->rss;
        areas.total += once;
        areas.repeats += mapping->rss - once;
        if (is_zgc_heap(mapping))
            areas.heap += once;
        else if (in_heap)
            areas.heap += resident_in(mapping, in_heap);
        else if (in_code)
            areas.code += resident_in(mapping, in_code);
        else if (in_stacks)
            areas.stacks += resident_in(mapping, in_stacks);
        else if (looks_like_stack(mapping, i > 0 ? mapping_at(mappings, i - 1) : NULL))
            areas.stacks += mapping->rss;
        else if (code_ranges->len == 0 && looks_like_code(mapping))
            areas.code += mapping->rss;
        else if (is_archive(mapping))
            areas.archive += mapping->rss;
    }
    return areas;
}
