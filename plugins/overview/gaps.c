#include "plugins/overview/gaps.h"

#include "core/model/targets_pane.h"
#include "plugins/interpreter/pane.h"
#include "plugins/overview/engine.h"
#include "plugins/registry.h"

/* A storm of traps keeps its thread in the JVM's own code. */
#define TRAPPING_NATIVE_SHARE 0.5
#define SEEING_TRAPS "traps are seen only through the attach socket of JDK 11 or later"

typedef struct {
    const JtPlugin *plugin;
    const char *shows;
} View;

static char *describe_gap(const JtSight *sight, View view)
{
    if (jt_sight_pane(sight, view.plugin->schema))
        return NULL;
    const JtTable *pane = jt_snapshot_pane(sight->snapshot, view.plugin->schema);
    const char *reason = pane && pane->reason ? pane->reason : "that was not read or saved";
    /* The target's own note covers every route, where a pane's reason has only the last that it tried. */
    const char *note = jt_row_text(sight->target, JT_TARGETS_NOTE);
    if (pane && note && view.plugin != &jt_threads_plugin && jt_row_number(sight->target, JT_TARGETS_MEMORY) == 0)
        reason = note;
    return g_strdup_printf("jittop cannot see %s: %s", view.shows, reason);
}

char *jt_gap_in_compiler(const JtSight *sight)
{
    static const View views[] = {
        {&jt_targets_plugin, "the JVM"},
        {&jt_compiles_plugin, "what is being compiled"},
        {&jt_deopts_plugin, "recompiles and traps"},
        {&jt_codecache_plugin, "the code cache"},
    };
    if (jt_row_number(sight->target, JT_TARGETS_FROZEN) > 0 && !sight->has_ended)
        return g_strdup("the process is held by a signal or a debugger, so nothing in it runs; SIGCONT lets it go on");
    char *gap = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(views) && !gap; i++)
        gap = describe_gap(sight, views[i]);
    return gap ? gap : jt_gap_in_engine_compiles(sight);
}

static bool sees_traps(const JtSight *sight)
{
    return g_strcmp0(jt_row_text(sight->target, JT_TARGETS_ACCESS), "attach") == 0;
}

static char *find_gap_in_samples(const JtSight *sight)
{
    bool has_samples = sight->samples >= JT_ENOUGH_SAMPLES;
    if (!has_samples && jt_sight_short_lived_cpu(sight) > sight->application_cpu)
        return g_strdup(
            "they end too soon to be sampled; a flight recording would show whether their code is compiled");
    if (sees_traps(sight) || jt_sight_gc_is_busy(sight))
        return NULL;
    const char *unsampled = jt_sight_pane(sight, jt_interpreter_plugin.schema)->partial;
    if (unsampled && !has_samples)
        return g_strdup_printf("a storm of traps cannot be ruled out: " SEEING_TRAPS ", and %s", unsampled);
    if (sight->native_share >= TRAPPING_NATIVE_SHARE)
        return g_strdup_printf(
            "%s of the samples are in the JVM or native code, as in a storm of traps, and " SEEING_TRAPS,
            jt_format(JT_SHARE, sight->native_share).text);
    return NULL;
}

char *jt_gap_in_program(const JtSight *sight)
{
    char *gap = describe_gap(sight, (View){&jt_threads_plugin, "where the CPU goes"});
    if (!gap)
        gap = jt_gap_in_engine_splits(sight);
    if (gap || !jt_sight_program_is_busy(sight))
        return gap;
    const JtRow *c2_switch = jt_sight_c2_switch(sight);
    if (c2_switch)
        return g_strdup_printf("%s leaves it with C1's slower code, and jittop cannot tell what C2 would save",
                               jt_row_name(c2_switch));
    gap = describe_gap(sight, (View){&jt_interpreter_plugin, "whether the busy code is compiled"});
    return gap ? gap : find_gap_in_samples(sight);
}

char *jt_describe_seen(const JtSight *sight)
{
    static const View views[] = {
        {&jt_memstat_plugin, "memory figures"},
        {&jt_deopts_plugin, "recompiles"},
        {&jt_splits_plugin, "splits"},
        {&jt_interpreter_plugin, "samples"},
        {&jt_codecache_plugin, "code cache"},
        {&jt_rings_plugin, "rings"},
        {&jt_savers_plugin, "savers"},
        {&jt_knobs_plugin, "knobs"},
        {&jt_compiles_plugin, "running compiles"},
        {&jt_memory_plugin, "memory"},
    };
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
        if (jt_sight_pane(sight, views[i].plugin->schema))
            g_ptr_array_add(seen, (void *)views[i].shows);
    if (seen->len == 0)
        return NULL;
    GString *text = g_string_new("its ");
    for (guint i = 0; i < seen->len; i++) {
        if (i > 0)
            g_string_append(text, i + 1 < seen->len ? ", " : " or ");
        g_string_append(text, seen->pdata[i]);
    }
    return g_string_free(text, FALSE);
}

static const JtTable *find_failed_pane(const JtSight *sight)
{
    const GPtrArray *panes = sight->snapshot->panes;
    for (guint i = 0; i < panes->len; i++) {
        const JtTable *pane = panes->pdata[i];
        if (pane->failed && !sight->has_ended)
            return pane;
    }
    return NULL;
}

char *jt_gap_in_source(const JtSight *sight)
{
    const JtTable *failed = find_failed_pane(sight);
    if (failed)
        return g_strdup_printf("jittop cannot read it: %s", failed->reason);
    if (sight->snapshot->unread > 0)
        return g_strdup_printf("only the first %.0f%% of the file has been read",
                               floor(100 * (1 - sight->snapshot->unread)));
    const char *damage = jt_row_text(sight->target, JT_TARGETS_DAMAGE);
    if (damage)
        return g_strdup_printf("the %s could be read only in part: %s", sight->is_by_metrics ? "page" : "file", damage);
    const char *note = jt_row_text(sight->target, JT_TARGETS_NOTE);
    if (note && sight->is_file)
        return g_strdup(note);
    g_autofree char *seen = jt_describe_seen(sight);
    if (seen)
        return jt_gap_in_engine_compiles(sight);
    return g_strdup("it has nothing that shows the health of a JIT; give jittop a running JVM, a flight recording, or "
                    "a log of -XX:+PrintCompilation");
}
