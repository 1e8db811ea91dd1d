/* Launch flags that make jittop's ceilings permanent. */
#include "core/runtime/hotspot/limits/plan.h"
#include "plugins/ceilings/ceilings.h"

#include <string.h>

#define COMMAND "-XX:CompileCommand="

/* The `option` spelling is the one that every JDK from 11 reads. */
static char *node_flag(const char *pattern, double nodes)
{
    return g_strdup_printf(COMMAND "option,%s,intx,MaxNodeLimit,%.0f", pattern, nodes);
}

static void add_flag(GPtrArray *flags, const JtRow *row, JtKind kind, JtOutcome *outcome)
{
    const char *pattern = jt_row_name(row);
    const char *compiler = jt_row_text(row, "compiler");
    double value = jt_row_number(row, "value");
    if (strstr(pattern, "+0x"))
        jt_outcome_note(outcome, "%s names a hidden class, whose address changes at each launch; put * in its place.",
                        pattern);
    if (kind == JT_NODES) {
        g_ptr_array_add(flags, node_flag(pattern, value));
    } else if (kind == JT_EXCLUDE && g_strcmp0(compiler, "c2") == 0) {
        g_ptr_array_add(flags, node_flag(pattern, 1));
        jt_outcome_note(outcome, "No flag excludes a method from C2 alone; a limit of one node has that effect.");
    } else {
        g_ptr_array_add(flags, kind == JT_MEMORY ? g_strdup_printf(COMMAND "MemLimit,%s,%.0f", pattern, value)
                                                 : g_strdup_printf(COMMAND "exclude,%s", pattern));
        if (g_strcmp0(compiler, "all") != 0)
            jt_outcome_note(outcome,
                            "As a flag, the ceiling on %s binds both C1 and C2, and a method that fails in both stays "
                            "interpreted. `--directives FILE` exports it exactly.",
                            pattern);
    }
}

bool jt_ceilings_check_exportable(const JtTable *pane, GError **error)
{
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (g_strcmp0(jt_row_text(row, "owner"), JT_OWNER_JITTOP) == 0 &&
            g_strcmp0(jt_row_text(row, "state"), JT_INEFFECTIVE) == 0)
            return jt_fail(error, JT_ERROR_REFUSED,
                           "cannot export the ceiling on %s: " JT_GRAAL_IGNORES
                           ". `jittop ceiling remove` takes it away",
                           jt_row_name(row));
    }
    return true;
}

GPtrArray *jt_ceilings_export(const JtTable *pane, JtOutcome *outcome)
{
    GPtrArray *flags = g_ptr_array_new_with_free_func(g_free);
    /* Among flags the last match wins, so wide patterns go first, and exclusions, which share a limit, last. */
    for (int exclusions = 0; exclusions <= 1; exclusions++) {
        for (guint i = pane->rows->len; i-- > 0;) {
            const JtRow *row = jt_table_row(pane, i);
            int kind = jt_kind_find(jt_row_text(row, "kind"));
            if (kind >= 0 && (kind == JT_EXCLUDE) == exclusions &&
                !g_strcmp0(jt_row_text(row, "owner"), JT_OWNER_JITTOP))
                add_flag(flags, row, kind, outcome);
        }
    }
    if (flags->len)
        g_ptr_array_insert(flags, 0, g_strdup(COMMAND "quiet"));
    return flags;
}

char *jt_ceilings_export_directives(const JtTable *pane, bool *needs_arming, GError **error)
{
    g_autoptr(GArray) ceilings = jt_ceilings_new();
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        int kind = jt_kind_find(jt_row_text(row, "kind"));
        if (kind < 0 || g_strcmp0(jt_row_text(row, "owner"), JT_OWNER_JITTOP) != 0)
            continue;
        g_autoptr(JtPattern) pattern = jt_pattern_parse(jt_row_name(row), error);
        if (!pattern)
            return NULL;
        double value = kind == JT_EXCLUDE ? 1 : fmin(jt_row_number(row, "value"), JT_MEMORY_CEILING_MAX);
        for (int compiler = 0; compiler < JT_COMPILER_COUNT; compiler++)
            if (g_strcmp0(jt_row_text(row, "compiler"), jt_compiler_names[!compiler]) != 0)
                jt_ceilings_append(ceilings, &(JtCeiling){pattern, compiler, kind, value, 0, false});
    }
    g_autoptr(GPtrArray) empty = g_ptr_array_new();
    g_auto(JtOutcome) ignored = {0};
    g_autoptr(json_t) plan = jt_plan_directives(ceilings, &(JtDirectives){.stack = empty}, &ignored, error);
    *needs_arming = jt_plan_needs_arming(plan);
    return plan ? json_dumps(plan, JSON_INDENT(2)) : NULL;
}
