#include "plugins/overview/companions.h"

#include "core/model/method.h"
#include "core/model/query.h"
#include "plugins/deopts/pane.h"
#include "plugins/deopts/rules.h"
#include "plugins/registry.h"

/* Of the storm's recompiles, and of its rate. A caller with a loop is compiled twice for each compile of its callee. */
#define COMPANION_SHARE 0.25
#define MOST_NAMED 3
#define LONGEST_NAME 40

static bool keeps_up_with(const JtRow *row, const JtRow *storm)
{
    bool is_slower = jt_row_number(row, JT_DEOPTS_RATE) < COMPANION_SHARE * jt_row_number(storm, JT_DEOPTS_RATE);
    return !is_slower && jt_row_number(row, JT_DEOPTS_COUNT) >= COMPANION_SHARE * jt_row_number(storm, JT_DEOPTS_COUNT);
}

/* Their names, each once, from the most recompiled on. The pane owns them. */
static GPtrArray *find_companions(const JtTable *deopts, const JtRow *storm)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < jt_table_length(deopts); i++) {
        const JtRow *row = jt_table_row(deopts, i);
        if (jt_deopts_is_call_target(row) == jt_deopts_is_call_target(storm) && keeps_up_with(row, storm))
            g_ptr_array_add(rows, (void *)row);
    }
    jt_rows_sort(rows, JT_DEOPTS_COUNT, false);

    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(seen, (void *)jt_row_name(storm));
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++) {
        void *name = (void *)jt_row_name(rows->pdata[i]);
        if (g_hash_table_add(seen, name))
            g_ptr_array_add(names, name);
    }
    return names;
}

static void append_names(GString *clause, const GPtrArray *names)
{
    for (guint i = 0; i < MIN(names->len, MOST_NAMED); i++) {
        g_autofree char *name = jt_method_shorten(names->pdata[i], LONGEST_NAME);
        bool is_last = i + 1 == names->len;
        g_string_append(clause, is_last ? " and " : ", ");
        g_string_append(clause, name);
    }
    if (names->len > MOST_NAMED)
        g_string_append_printf(clause, " and %u more", names->len - MOST_NAMED);
}

static bool is_storm_of_recompiles(const JtAlert *alert, const JtRow *row)
{
    if (!g_str_equal(alert->rule, jt_deopt_rules[0].id) || !row || row->schema != jt_deopts_plugin.schema)
        return false;
    return g_strcmp0(jt_row_text(row, JT_DEOPTS_STORM), "recompiles") == 0;
}

void jt_append_companions(GString *clause, const JtAlert *alert, const JtSnapshot *snapshot)
{
    const JtRow *row = jt_snapshot_row_behind(snapshot, alert);
    if (!is_storm_of_recompiles(alert, row))
        return;
    g_autoptr(GPtrArray) names = find_companions(jt_snapshot_pane(snapshot, jt_deopts_plugin.schema), row);
    append_names(clause, names);
}
