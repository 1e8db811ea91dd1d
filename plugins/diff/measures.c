#include "plugins/diff/measures.h"

#include "core/model/error.h"
#include "plugins/deopts/pane.h"
#include "plugins/diff/pane.h"
#include "plugins/memstat/pane.h"
#include "plugins/methods/pane.h"
#include "plugins/registry.h"

#include <string.h>

const JtPlugin *const jt_measured_panes[] = {[JT_DIFF_MEMORY] = &jt_memstat_plugin,
                                             [JT_DIFF_RECOMPILES] = &jt_deopts_plugin,
                                             [JT_DIFF_CODE] = &jt_methods_plugin,
                                             NULL};
static const int compared_columns[] = {
    [JT_DIFF_MEMORY] = JT_MEMSTAT_PEAK, [JT_DIFF_RECOMPILES] = JT_DEOPTS_COUNT, [JT_DIFF_CODE] = JT_METHODS_CODE_SIZE};
static const double impact_units[] = {[JT_DIFF_MEMORY] = 1 << 20, [JT_DIFF_RECOMPILES] = 5, [JT_DIFF_CODE] = 10 << 10};
static const char *const prefixes[] = {
    [JT_DIFF_MEMORY] = "memory_", [JT_DIFF_RECOMPILES] = "recompiles_", [JT_DIFF_CODE] = "code_"};

/* Whether that side has the measure at all. */
static bool add_side(JtDiffRows *rows, const GPtrArray *snapshots, int measure, int side)
{
    bool known = false;
    g_autoptr(GHashTable) largest = g_hash_table_new(NULL, NULL); /* the row that each figure came from */
    for (guint i = 0; i < snapshots->len; i++) {
        const JtTable *pane = jt_snapshot_pane(snapshots->pdata[i], jt_measured_panes[measure]->schema);
        known |= pane && pane->state != JT_PANE_UNAVAILABLE && pane->rows->len == 0;
        for (guint k = 0; k < jt_table_length(pane); k++) {
            const JtRow *source = jt_table_row(pane, k);
            double value = jt_row_number(source, compared_columns[measure]);
            JtRow *row = value > 0 ? jt_diff_row(rows, jt_row_name(source)) : NULL;
            known |= !isnan(value);
            if (!row || value <= row->cells[JT_DIFF_AT(measure, side)].number)
                continue;
            jt_row_set(row, JT_DIFF_AT(measure, side), value);
            g_hash_table_insert(largest, row, (void *)source);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, largest);
    for (void *key = NULL, *value = NULL; g_hash_table_iter_next(&each, &key, &value);) {
        JtRow *row = key;
        const JtRow *source = value;
        bool estimate = jt_row_is_estimate(source, compared_columns[measure]);
        jt_row_set(row, JT_DIFF_AT(measure, JT_DIFF_ESTIMATED),
                   estimate || row->cells[JT_DIFF_AT(measure, JT_DIFF_ESTIMATED)].number > 0);
    }

    return known;
}

static void set_changes(JtTable *table, int measure)
{
    for (guint i = 0; i < table->rows->len; i++) {
        JtRow *row = table->rows->pdata[i];
        double a = row->cells[JT_DIFF_AT(measure, JT_DIFF_A)].number;
        double b = row->cells[JT_DIFF_AT(measure, JT_DIFF_B)].number;
        double change = isnan(a) && isnan(b) ? NAN : fmax(b, 0) - fmax(a, 0);
        jt_row_set(row, JT_DIFF_AT(measure, JT_DIFF_CHANGE), change);
        jt_row_set(row, JT_DIFF_AT(measure, JT_DIFF_RATIO), b / a);
        jt_row_set(row, JT_DIFF_IMPACT, fmax(row->cells[JT_DIFF_IMPACT].number, fabs(change) / impact_units[measure]));
    }
}

static const char *who_lacks(bool in_a, bool in_b)
{
    if (in_a)
        return "B has";
    return in_b ? "A has" : "A and B have";
}

int jt_measures_compare(JtDiffRows *rows, const JtPair *pair, const char *gate, GError **error)
{
    g_autoptr(GString) lacking = g_string_new(NULL);
    int compared = 0;
    for (int measure = 0; measure < JT_DIFF_MEASURES; measure++) {
        bool in_a = add_side(rows, pair->runs[JT_A]->snapshots, measure, JT_DIFF_A);
        bool in_b = add_side(rows, pair->runs[JT_B]->snapshots, measure, JT_DIFF_B);
        if (in_a && in_b) {
            set_changes(rows->table, measure);
            compared++;
            continue;
        }
        g_string_append_printf(lacking, "%s%s no figure in %s", lacking->len ? "; " : "", who_lacks(in_a, in_b),
                               jt_measured_panes[measure]->schema->id);
        if (gate && strcasestr(gate, prefixes[measure])) {
            g_set_error(error, JT_ERROR, JT_ERROR_FAILED, "--fail-if cannot be judged: %s", lacking->str);
            return -1;
        }
    }
    if (lacking->len)
        rows->table->partial = g_strdup(lacking->str);
    return compared;
}
