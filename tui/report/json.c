#include "tui/report/json.h"

#include "core/model/census.h"
#include "core/model/json.h"
#include "plugins/registry.h"
#include "tui/report/case.h"
#include "tui/report/redact.h"

#define TOP_ROWS 20

/* The rows of these add up to something, or are the report itself. */
static const JtPlugin *const uncut[] = {&jt_overview_plugin, &jt_threads_plugin, &jt_memory_plugin, &jt_warmup_plugin};

static json_t *encode_case(const JtCase *target, const GPtrArray *schemas)
{
    g_autoptr(JtSnapshot) snapshot = jt_snapshot_copy(target->snapshot);
    g_autoptr(GPtrArray) promised = g_ptr_array_new();
    g_ptr_array_add(promised, (void *)jt_targets_plugin.schema);
    for (size_t i = 0; i < G_N_ELEMENTS(uncut); i++)
        g_ptr_array_add(promised, (void *)uncut[i]->schema);
    const char *gap =
        jt_snapshot_is_only_listed(snapshot) ? "Prometheus only lists this JVM" : "its source did not give this pane";
    jt_snapshot_fill_gaps(snapshot, promised, gap, JT_GAP_NO_DATA);

    json_t *object = jt_json_snapshot(snapshot, &(JtSelection){.schemas = schemas, .query.top = TOP_ROWS});
    for (size_t i = 0; i < G_N_ELEMENTS(uncut); i++) {
        const JtSchema *schema = uncut[i]->schema;
        json_t *whole = jt_json_table(jt_snapshot_pane(snapshot, schema), &(JtQuery){0}, 0);
        json_object_set_new(json_object_get(object, "panes"), schema->id, whole);
    }
    const JtTable *crashes = jt_snapshot_pane(snapshot, jt_crash_plugin.schema);
    if (jt_table_length(crashes) > 0) { /* with what each had inlined */
        json_t *detailed = jt_json_table(crashes, &(JtQuery){0}, 1);
        json_object_set_new(json_object_get(object, "panes"), crashes->schema->id, detailed);
    }
    return object;
}

char *jt_report_json(const GPtrArray *cases)
{
    g_autoptr(GPtrArray) schemas = jt_report_schemas();
    g_ptr_array_remove(schemas, (void *)jt_stacks_plugin.schema);
    gint64 time = g_get_real_time();
    if (cases->len)
        time = ((const JtCase *)cases->pdata[0])->snapshot->time;
    GString *document = jt_json_document_begin(time);
    for (guint i = 0; i < cases->len; i++)
        jt_json_document_add(document, encode_case(cases->pdata[i], schemas));
    return jt_json_document_end(document);
}
