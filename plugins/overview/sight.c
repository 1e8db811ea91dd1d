#include "plugins/overview/sight.h"

#include "core/model/targets_pane.h"
#include "plugins/flags/pane.h"
#include "plugins/interpreter/pane.h"
#include "plugins/memory/pane.h"
#include "plugins/registry.h"
#include "plugins/threads/pane.h"
#include "plugins/threads/sums.h"

/* An area is growing if it has gained this much within the pane's minute, and this share of the RSS. */
#define NOTABLE_GROWTH (64 << 20)
#define NOTABLE_GROWTH_SHARE 0.05
#define BUSY_GC 0.15
#define BUSY_GC_SHARE 0.3

const JtTable *jt_sight_pane(const JtSight *sight, const JtSchema *schema)
{
    const JtTable *pane = jt_snapshot_pane(sight->snapshot, schema);
    if (!pane || pane->state == JT_PANE_UNAVAILABLE)
        return NULL;
    return pane->state == JT_PANE_OK || sight->has_ended ? pane : NULL;
}

bool jt_row_is_remainder(const JtRow *row)
{
    return jt_row_is_null(row, row->schema->name) || *jt_row_name(row) == '(';
}

static void see_cpu(JtSight *sight)
{
    const JtTable *threads = jt_sight_pane(sight, jt_threads_plugin.schema);
    sight->cpu = jt_threads_total_cpu(threads);
    sight->application_cpu = jt_threads_cpu(threads, JT_APPLICATION_THREAD);
    sight->compiler_cpu = jt_threads_cpu(threads, JT_COMPILER_THREAD);
    sight->gc_cpu = jt_threads_cpu(threads, JT_GC_THREAD);
    sight->vm_cpu = jt_threads_cpu(threads, JT_VM_THREAD);
}

static void see_memory(JtSight *sight)
{
    const JtTable *memory = jt_sight_pane(sight, jt_memory_plugin.schema);
    double largest = 0;
    double most_growth = fmax(NOTABLE_GROWTH, NOTABLE_GROWTH_SHARE * sight->rss);
    for (guint i = 0; i < jt_table_length(memory); i++) {
        const JtRow *area = jt_table_row(memory, i);
        if (jt_row_is_null(area, JT_MEMORY_AREA))
            continue;
        if (jt_row_number(area, JT_MEMORY_RSS) > largest) {
            largest = jt_row_number(area, JT_MEMORY_RSS);
            sight->largest_area = area;
        }
        /* A saved summary's change is not of the RSS, and has no time. */
        if (jt_row_number(area, JT_MEMORY_CHANGE) >= most_growth && jt_row_is_null(area, JT_MEMORY_SAVED)) {
            most_growth = jt_row_number(area, JT_MEMORY_CHANGE);
            sight->growing_area = area;
        }
    }
}

static double samples_in(const JtTable *interpreter, const char *key)
{
    return fmax(jt_row_number(jt_table_find(interpreter, key), JT_INTERPRETER_SAMPLES), 0);
}

static void see_samples(JtSight *sight)
{
    const JtTable *interpreter = jt_sight_pane(sight, jt_interpreter_plugin.schema);
    for (guint i = 0; i < jt_table_length(interpreter); i++)
        sight->samples += fmax(jt_row_number(jt_table_row(interpreter, i), JT_INTERPRETER_SAMPLES), 0);
    double whole = sight->samples >= JT_ENOUGH_SAMPLES ? sight->samples : NAN;
    double native = samples_in(interpreter, JT_NATIVE_CODE);
    sight->native_share = native / whole;
    sight->interpreted_share = (whole - native - samples_in(interpreter, JT_COMPILED_CODE)) / whole;
}

JtSight jt_sight_of(const JtSnapshot *snapshot)
{
    JtSight sight = {.snapshot = snapshot, .has_ended = jt_snapshot_has_ended(snapshot)};
    const JtTable *targets = jt_sight_pane(&sight, jt_targets_plugin.schema);
    sight.target = jt_table_length(targets) ? jt_table_row(targets, 0) : NULL;
    sight.is_file = jt_target_row_is_file(sight.target);
    sight.is_by_metrics = jt_target_row_is_from_metrics(sight.target);
    sight.is_running_jvm = jt_identity_is_jvm(&snapshot->identity) && !sight.is_file;
    sight.is = sight.has_ended ? "was" : "is";
    sight.calm = jt_row_number(sight.target, JT_TARGETS_CALM);
    sight.rss = jt_row_number(sight.target, JT_TARGETS_RSS);
    see_cpu(&sight);
    see_memory(&sight);
    see_samples(&sight);
    return sight;
}

double jt_sight_short_lived_cpu(const JtSight *sight)
{
    return jt_threads_cpu(jt_sight_pane(sight, jt_threads_plugin.schema), NULL);
}

bool jt_sight_jit_is_busy(const JtSight *sight)
{
    return sight->calm == 0;
}

bool jt_sight_program_is_busy(const JtSight *sight)
{
    double runtime_cpu = fmax(sight->compiler_cpu, 0) + fmax(sight->gc_cpu, 0) + fmax(sight->vm_cpu, 0);
    return sight->cpu - runtime_cpu >= JT_BUSY_PROGRAM;
}

bool jt_sight_gc_is_busy(const JtSight *sight)
{
    return sight->gc_cpu >= BUSY_GC && sight->gc_cpu >= BUSY_GC_SHARE * sight->cpu;
}

const JtRow *jt_sight_c2_switch(const JtSight *sight)
{
    bool has_engine = jt_row_text(sight->target, JT_TARGETS_ENGINE) != NULL;
    if (!sight->is_running_jvm || has_engine || !jt_sight_program_is_busy(sight) || jt_sight_gc_is_busy(sight))
        return NULL;
    return jt_flags_find_c2_switch(jt_sight_pane(sight, jt_flags_plugin.schema));
}
