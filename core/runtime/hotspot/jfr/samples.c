#include "core/runtime/hotspot/jfr/samples.h"

#include "core/runtime/hotspot/jfr/spelling.h"
#include "core/runtime/hotspot/jvm/compiler_threads.h"

#include <string.h>

#define C2_TIER 4
#define LONGEST_TRIGGER 60
#define MOST_WEIGHT 1e9

char *jt_jfr_trigger_of(const char *setting)
{
    static const char *const of_cpu[] = {"cpu", "itimer", "ctimer", "cpu-clock", "cycles", "task-clock", NULL};
    if (!setting || g_strv_contains(of_cpu, setting))
        return NULL;
    if (g_str_equal(setting, "wall"))
        return g_strdup(JT_BY_WALL_CLOCK);
    return g_utf8_make_valid(setting, (gssize)strnlen(setting, LONGEST_TRIGGER));
}

/* async-profiler gives its samples of CPU time STATE_DEFAULT, and Datadog's states have no prefix. */
static bool is_waiting(const char *state)
{
    return state && !g_str_has_suffix(state, "RUNNABLE") && !g_str_equal(state, "STATE_DEFAULT") &&
           !g_str_equal(state, "UNKNOWN");
}

static const char *compiler_of_thread(const char *name)
{
    if (!name)
        return NULL;
    if (g_str_has_prefix(name, "C1 Compiler"))
        return "c1";
    if (g_str_has_prefix(name, "C2 Compiler"))
        return "c2";
    if (g_str_has_prefix(name, JT_GUEST_THREAD))
        return JT_GUEST_COMPILER;
    return g_str_has_prefix(name, "JVMCI") ? "jvmci" : NULL;
}

/* The frame's type has already given C1's code its tier. */
static void find_tier(JtJitEvent *event)
{
    int real = 0;
    while (real < event->depth - 1 && event->frames[real].type == JT_FRAME_INLINED)
        real++;
    if (isnan(event->tier) && event->frames[real].type == JT_FRAME_COMPILED)
        event->tier = C2_TIER;
}

/* A profiler samples every thread, and may write one record for a run of equal samples. */
static void read_profilers_part(const JtJfrReading *reading, JtJitEvent *event)
{
    double count = fmax(jt_jfr_read_number(reading, "samples"), jt_jfr_read_number(reading, "weight"));
    event->weight = fmin(fmax(round(count), 1), MOST_WEIGHT);

    /* async-profiler 3 and older write wall-clock samples as jdk.ExecutionSample. In Datadog's samples of CPU time,
     * the state is Java's, and does not say whether the thread ran. */
    bool by_wall_clock = g_strcmp0(event->reason, JT_BY_WALL_CLOCK) == 0;
    if (by_wall_clock || g_str_equal(reading->record->type->name, "jdk.ExecutionSample"))
        event->waiting = is_waiting(jt_jfr_read_text(reading, "state", 0));
    if (event->waiting)
        event->reason = JT_BY_WALL_CLOCK;

    const char *thread = jt_jfr_read_text(reading, "sampledThread", 0);
    event->compiler = compiler_of_thread(thread ? thread : jt_jfr_read_text(reading, "eventThread", 0));
}

bool jt_jfr_read_sample(const JtJfrReading *reading, const char *trigger, JtJitEvent *event)
{
    const JtJfrWriter *writer = &reading->chunk->writer;
    jt_jfr_stack(reading->chunk->pools, reading->record, JT_JFR_DEEPEST_STACK, event);
    if (event->depth == 0)
        return false;
    event->reason = trigger;
    event->untyped = !writer->tells_modes;
    if (writer->tells_tiers)
        find_tier(event);
    if (writer->profiler)
        read_profilers_part(reading, event);
    bool is_of_time = !event->reason || g_str_equal(event->reason, JT_BY_WALL_CLOCK);
    if (!is_of_time || event->waiting || event->untyped)
        event->kind = JT_JIT_STACK;
    return true;
}

/* Datadog's weight is a number of objects, and everybody else's is in bytes. */
static double bytes_of_allocation(const JtJfrReading *reading)
{
    double weight = jt_jfr_read_number(reading, "weight");
    double size = jt_jfr_read_number(reading, "size");
    if (!isnan(size))
        return round(size * weight);
    return fmax(weight, fmax(jt_jfr_read_number(reading, "tlabSize"), jt_jfr_read_number(reading, "allocationSize")));
}

bool jt_jfr_read_allocation(const JtJfrReading *reading, JtJitEvent *event)
{
    const char *class = jt_jfr_read_text(reading, "objectClass", 0);
    jt_jfr_stack(reading->chunk->pools, reading->record, 2, event);
    event->class = class ? jt_jfr_spell_class(class, reading->texts[1]) : NULL;
    event->weight = bytes_of_allocation(reading);
    return event->weight >= 0 && isfinite(event->weight);
}
