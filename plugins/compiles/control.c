#include "plugins/compiles/control.h"

#include "core/model/method.h"
#include "core/model/pattern.h"
#include "core/runtime/ceiling.h"
#include "plugins/compiles/pane.h"
#include "plugins/compiles/runaway.h"
#include "plugins/compiles/stop.h"
#include "plugins/memstat/pane.h"
#include "plugins/registry.h"

/* Ordinary compiles stay under these, and are over before anybody could confirm a stop. */
#define NOTABLE_GROWTH (32 << 20)
#define NOTABLE_SECONDS 2

static bool is_by_c2(const JtRow *row)
{
    return g_strcmp0(jt_role_text(row, JT_ROLE_COMPILER), jt_compiler_names[JT_C2]) == 0;
}

/* The row of the compiles pane that the selected row is, or whose method it names. NULL unless that is running. */
static const JtRow *compile_of(const JtScene *scene)
{
    if (!scene->row)
        return NULL;
    if (scene->row->schema == jt_compiles_plugin.schema)
        return jt_compile_row_is_running(scene->row) ? scene->row : NULL;
    const char *method = jt_role_text(scene->row, JT_ROLE_METHOD);
    if (!method)
        return NULL;
    g_autofree char *name = jt_method_without_signature(method);
    const JtTable *compiles = jt_snapshot_pane(scene->snapshot, jt_compiles_plugin.schema);
    for (guint i = 0; i < jt_table_length(compiles); i++) {
        const JtRow *compile = jt_table_row(compiles, i);
        if (jt_compile_row_is_running(compile) && is_by_c2(compile) && g_strcmp0(jt_row_name(compile), name) == 0)
            return compile;
    }
    return NULL;
}

/* A server sends the compiles pane only while that is shown, so this may be all that tells of a running compile. */
static bool is_running_in_memstat(const JtRow *row)
{
    if (!row || row->schema != jt_memstat_plugin.schema)
        return false;
    return is_by_c2(row) && g_strcmp0(jt_row_text(row, JT_MEMSTAT_RESULT), JT_RUNNING) == 0;
}

/* The selected row if it says that C2 is compiling its method now, or NULL. A finding says so by the row behind it. */
static const JtRow *running_method_of(const JtScene *scene)
{
    const JtRow *row = scene->row;
    if (!row || row->schema != jt_overview_plugin.schema)
        return is_running_in_memstat(row) ? row : NULL;
    JtFindingCard finding = jt_overview_plugin.draw.overview->finding(row);
    if (!finding.row || !jt_role_text(row, JT_ROLE_METHOD))
        return NULL;
    if (g_strcmp0(finding.pane, jt_compiles_plugin.schema->id) == 0)
        return is_by_c2(row) && !jt_snapshot_pane(scene->snapshot, jt_compiles_plugin.schema) ? row : NULL;
    const JtRow *behind = jt_table_find(jt_snapshot_pane(scene->snapshot, jt_memstat_plugin.schema), finding.row);
    return g_strcmp0(finding.pane, jt_memstat_plugin.schema->id) == 0 && is_running_in_memstat(behind) ? row : NULL;
}

static bool is_notable(const JtRow *compile)
{
    if (!jt_compile_row_is_running(compile) || !is_by_c2(compile))
        return false;
    return jt_row_number(compile, JT_COMPILES_GROWTH) >= NOTABLE_GROWTH ||
           jt_row_number(compile, JT_COMPILES_AGE) >= NOTABLE_SECONDS;
}

static bool is_called_for(const JtScene *scene)
{
    if (running_method_of(scene) || is_by_c2(compile_of(scene)))
        return true;
    const JtTable *compiles = jt_snapshot_pane(scene->snapshot, jt_compiles_plugin.schema);
    for (guint i = 0; i < jt_table_length(compiles); i++)
        if (is_notable(jt_table_row(compiles, i)))
            return true;
    return false;
}

/* With no argument, the action picks the runaway compile. */
static json_t *request(const JtScene *scene)
{
    json_t *arguments = json_object();
    const JtRow *compile = compile_of(scene);
    const JtRow *running = running_method_of(scene);
    const char *named = jt_role_text(running ? running : compile, JT_ROLE_METHOD);
    if (compile && !jt_row_is_null(compile, JT_COMPILES_ID)) {
        json_object_set_new(arguments, "id", jt_json_number(jt_row_number(compile, JT_COMPILES_ID)));
    } else if (named) {
        g_autofree char *method = jt_method_without_signature(named);
        g_autofree char *pattern = jt_pattern_text_for_method(method);
        json_object_set_new(arguments, "pattern", jt_json_text(pattern));
    }
    return jt_request_new(JT_STOP_COMPILE, arguments);
}

const JtStopping jt_compile_stopping = {.is_called_for = is_called_for, .request = request};
