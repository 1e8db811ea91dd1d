/* A made-up snapshot of a JVM, written as JSON with ' for ", on which the rules run and the verdict is decided. */
#pragma once

#include "core/collect/alerts.h"
#include "core/model/json.h"
#include "core/model/json_decode.h"
#include "core/model/overview_pane.h"
#include "plugins/registry.h"
#include "tests/unit/unit.h"

/* An idle JDK 21 that has been watched for a minute. */
#define QUIET_JVM                                                                                                      \
    "{'id':'a','pid':42,'name':'Shop','runtime':'hotspot','version':'21.0.10','panes':{"                               \
    "'targets':{'rows':[{'key':'a','access':'attach','memory':true,'calm':60,'rss':104857600}]},"                      \
    "'overview':{},'memstat':{},'compiles':{},'deopts':{},'interpreter':{},"                                           \
    "'codecache':{'rows':[{'heap':'code cache','occupancy':0.1,'used':25165824,'size':251658240}]},"                   \
    "'threads':{'rows':[{'name':'main','id':43,'kind':'application','cpu':0.01}]},"                                    \
    "'memory':{'rows':[{'area':'heap','rss':73400320},{'area':'other','rss':31457280}]}}}"

static inline json_t *parse_loosely(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    json_t *value = json_loads(quoted, 0, NULL);
    assert_non_null(value);
    return value;
}

/* `changes` replaces members of the quiet JVM, at any depth. `target` does so in its row of `targets`. */
static inline JtSnapshot *scenario(const char *target, const char *changes)
{
    g_autoptr(json_t) whole = parse_loosely(QUIET_JVM);
    g_autoptr(json_t) row = parse_loosely(target);
    g_autoptr(json_t) others = parse_loosely(changes);
    json_t *rows = json_object_get(json_object_get(json_object_get(whole, "panes"), "targets"), "rows");
    json_object_update(json_array_get(rows, 0), row);
    json_object_update_recursive(whole, others);
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(jt_plugins, G_MAXUINT32);
    return jt_json_decode_snapshot(whole, G_USEC_PER_SEC, schemas, NULL);
}

/* Takes over the snapshot, and gives it back with its alerts and its verdict. */
static inline JtSnapshot *judge(JtSnapshot *snapshot)
{
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    JtAlerter *alerter = jt_alerter_new(settings);
    jt_alerter_run(alerter, snapshot);
    jt_alerter_free(alerter);
    jt_plugins_conclude(jt_plugins, snapshot, JT_NOW);
    return snapshot;
}

/* A column of each finding, with | between. */
static inline char *findings_in(const JtSnapshot *snapshot, int column)
{
    const JtTable *findings = jt_snapshot_pane(snapshot, jt_overview_plugin.schema);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < findings->rows->len; i++) {
        const char *cell = jt_row_text(jt_table_row(findings, i), column);
        g_string_append_printf(text, "%s%s", i ? "|" : "", cell ? cell : "-");
    }
    return g_string_free(text, FALSE);
}
