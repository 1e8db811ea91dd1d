#include "plugins/diff/comparison.h"

#include "core/model/error.h"
#include "core/model/method.h"
#include "plugins/deopts/pane.h"
#include "plugins/memstat/pane.h"
#include "plugins/methods/pane.h"
#include "plugins/registry.h"

#include <math.h>
#include <string.h>

enum { MEMORY, RECOMPILES, CODE, MEASURES };
enum { A, B, CHANGE, RATIO, ESTIMATED, FIGURES };
enum { IMPACT = MEASURES * FIGURES, METHOD };

#define VARYING_PARTS "(?<=\\$Lambda)\\$\\d+|/(0x[0-9a-f]+|\\d+)(?=::)| at [0-9a-f]{4,}(?=>)"
#define AT(measure, figure) ((measure)*FIGURES + (figure))
#define ROUGH_IF(measure) JT_ESTIMATED_IF(columns[AT(measure, ESTIMATED)])

static const JtColumn columns[] = {
    [AT(MEMORY, A)] = {"memory_a", "MEMORY A", JT_BYTES, .keep = 5, .optional = true, ROUGH_IF(MEMORY),
                       .help = "Its largest compile in A"},
    [AT(MEMORY, B)] = {"memory_b", "MEMORY B", JT_BYTES, .keep = 5, .optional = true, ROUGH_IF(MEMORY),
                       .help = "The same in B"},
    [AT(MEMORY, CHANGE)] = {"memory_change", "B-A", JT_BYTES, .keep = 9, .optional = true, ROUGH_IF(MEMORY),
                            .help = "B less A; a method that a side lacks counts as 0 there"},
    [AT(MEMORY, RATIO)] = {"memory_ratio", "MEMORY RATIO", JT_SHARE, ROUGH_IF(MEMORY), .help = "B over A"},
    [AT(MEMORY, ESTIMATED)] = {"memory_estimated", "MEMORY ESTIMATED", JT_FLAG,
                               .help = "The figure of A or of B is an estimate"},
    [AT(RECOMPILES, A)] = {"recompiles_a", "RECOMPILES A", JT_COUNT, .keep = 5, .optional = true, ROUGH_IF(RECOMPILES),
                           .help = "Its recompiles in A"},
    [AT(RECOMPILES, B)] = {"recompiles_b", "RECOMPILES B", JT_COUNT, .keep = 5, .optional = true, ROUGH_IF(RECOMPILES),
                           .help = "The same in B"},
    [AT(RECOMPILES, CHANGE)] = {"recompiles_change", "B-A", JT_COUNT, .keep = 9, .optional = true, ROUGH_IF(RECOMPILES),
                                .help = "B less A; a method that a side lacks counts as 0 there"},
    [AT(RECOMPILES, RATIO)] = {"recompiles_ratio", "RECOMPILES RATIO", JT_SHARE, ROUGH_IF(RECOMPILES),
                               .help = "B over A"},
    [AT(RECOMPILES, ESTIMATED)] = {"recompiles_estimated", "RECOMPILES ESTIMATED", JT_FLAG,
                                   .help = "The figure of A or of B is an estimate"},
    [AT(CODE, A)] = {"code_a", "CODE A", JT_BYTES, .keep = 5, .optional = true, .help = "Its machine code in A"},
    [AT(CODE, B)] = {"code_b", "CODE B", JT_BYTES, .keep = 5, .optional = true, .help = "The same in B"},
    [AT(CODE, CHANGE)] = {"code_change", "B-A", JT_BYTES, .keep = 9, .optional = true,
                          .help = "B less A; a method that a side lacks counts as 0 there"},
    [AT(CODE, RATIO)] = {"code_ratio", "CODE RATIO", JT_SHARE, .help = "B over A"},
    [AT(CODE, ESTIMATED)] = {"code_estimated", "CODE ESTIMATED", JT_FLAG,
                             .help = "The figure of A or of B is an estimate"},
    [IMPACT] = {"impact", "IMPACT", JT_COUNT,
                .help = "Its largest change either way, in units of 1M of memory, 5 recompiles or 10K of code"},
    [METHOD] = {"method", "METHOD", JT_METHOD, .keep = 9, .help = "The method with its overloads"},
};

const JtSchema jt_comparison_schema = {
    .id = "diff",
    .help = "What changed, by method",
    JT_COLUMNS(columns),
    .name = METHOD,
    .sort = IMPACT,
};
const JtPlugin *const jt_compared_panes[] = {
    [MEMORY] = &jt_memstat_plugin, [RECOMPILES] = &jt_deopts_plugin, [CODE] = &jt_methods_plugin, NULL};
static const int compared_columns[] = {
    [MEMORY] = JT_MEMSTAT_PEAK, [RECOMPILES] = JT_DEOPTS_COUNT, [CODE] = JT_METHODS_CODE_SIZE};
static const double impact_units[] = {[MEMORY] = 1 << 20, [RECOMPILES] = 5, [CODE] = 10 << 10};
static const char *const prefixes[] = {[MEMORY] = "memory_", [RECOMPILES] = "recompiles_", [CODE] = "code_"};

typedef struct {
    JtTable *table;
    GHashTable *rows; /* by method */
    GRegex *varying;  /* the parts of a name that differ from run to run */
} Comparison;

static JtRow *row_for(const Comparison *comparison, const char *method)
{
    g_autofree char *bare = jt_method_without_signature(method);
    g_autofree char *name = g_regex_replace_literal(comparison->varying, bare, -1, 0, "", 0, NULL);
    JtRow *row = g_hash_table_lookup(comparison->rows, name ? name : bare);
    if (!row) {
        row = jt_table_add(comparison->table, name ? name : bare);
        jt_row_set_text(row, METHOD, row->key);
        g_hash_table_insert(comparison->rows, row->key, row);
    }
    return row;
}

/* Whether that side has the measure at all. */
static bool add_side(const Comparison *comparison, const GPtrArray *snapshots, int measure, int side)
{
    bool known = false;
    g_autoptr(GHashTable) largest = g_hash_table_new(NULL, NULL); /* the row that each figure came from */
    for (guint i = 0; i < snapshots->len; i++) {
        const JtTable *pane = jt_snapshot_pane(snapshots->pdata[i], jt_compared_panes[measure]->schema);
        known |= pane && pane->state != JT_PANE_UNAVAILABLE && pane->rows->len == 0;
        for (guint k = 0; k < jt_table_length(pane); k++) {
            const JtRow *source = jt_table_row(pane, k);
            double value = jt_row_number(source, compared_columns[measure]);
            JtRow *row = value > 0 ? row_for(comparison, jt_row_name(source)) : NULL;
            known |= !isnan(value);
            if (!row || value <= row->cells[AT(measure, side)].number)
                continue;
            jt_row_set(row, AT(measure, side), value);
            g_hash_table_insert(largest, row, (void *)source);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, largest);
    for (void *key = NULL, *value = NULL; g_hash_table_iter_next(&each, &key, &value);) {
        JtRow *row = key;
        const JtRow *source = value;
        bool estimate = jt_row_is_estimate(source, compared_columns[measure]);
        jt_row_set(row, AT(measure, ESTIMATED), estimate || row->cells[AT(measure, ESTIMATED)].number > 0);
    }

    return known;
}

static void set_changes(JtTable *table, int measure)
{
    for (guint i = 0; i < table->rows->len; i++) {
        JtRow *row = table->rows->pdata[i];
        double a = row->cells[AT(measure, A)].number;
        double b = row->cells[AT(measure, B)].number;
        double change = isnan(a) && isnan(b) ? NAN : fmax(b, 0) - fmax(a, 0);
        jt_row_set(row, AT(measure, CHANGE), change);
        jt_row_set(row, AT(measure, RATIO), b / a);
        jt_row_set(row, IMPACT, fmax(row->cells[IMPACT].number, fabs(change) / impact_units[measure]));
    }
}

static const char *who_lacks(bool in_a, bool in_b)
{
    if (in_a)
        return "B has";
    return in_b ? "A has" : "A and B have";
}

JtTable *jt_compare(const GPtrArray *before, const GPtrArray *after, const char *gate, GError **error)
{
    g_autoptr(JtTable) table = jt_table_new(&jt_comparison_schema);
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GRegex) varying = g_regex_new(VARYING_PARTS, G_REGEX_OPTIMIZE, 0, NULL);
    Comparison comparison = {.table = table, .rows = rows, .varying = varying};
    g_autoptr(GString) lacking = g_string_new(NULL);
    bool has_compared = false;
    for (int measure = 0; measure < MEASURES; measure++) {
        bool in_a = add_side(&comparison, before, measure, A);
        bool in_b = add_side(&comparison, after, measure, B);
        if (in_a && in_b) {
            set_changes(table, measure);
            has_compared = true;
            continue;
        }
        g_string_append_printf(lacking, "%s%s no figure in %s", lacking->len ? "; " : "", who_lacks(in_a, in_b),
                               jt_compared_panes[measure]->schema->id);
        if (gate && strcasestr(gate, prefixes[measure]))
            return jt_fail_null(error, JT_ERROR_FAILED, "--fail-if cannot be judged: %s", lacking->str);
    }
    if (!has_compared)
        return jt_fail_null(error, JT_ERROR_FAILED, "there is nothing to compare: %s", lacking->str);
    if (lacking->len)
        table->partial = g_strdup(lacking->str);
    return g_steal_pointer(&table);
}
