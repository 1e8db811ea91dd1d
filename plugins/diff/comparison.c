#include "plugins/diff/comparison.h"

#include "core/model/error.h"
#include "core/model/method.h"

#include <math.h>
#include <string.h>

enum { MEMORY, RECOMPILES, CODE, MEASURES };
enum { A, B, CHANGE, RATIO, ESTIMATED, FIGURES };
enum { IMPACT = MEASURES * FIGURES, METHOD };

#define AT(measure, figure) ((measure)*FIGURES + (figure))
#define ROUGH_IF(flag) .precision = JT_ESTIMATED_IF_FLAGGED, .flagged_by = (flag)

static const JtColumn columns[] = {
    [AT(MEMORY, A)] = {"memory_a", "MEMORY A", JT_BYTES, .keep = 5, .optional = true, ROUGH_IF("memory_estimated"),
                       .help = "Its largest compile in A"},
    [AT(MEMORY, B)] = {"memory_b", "MEMORY B", JT_BYTES, .keep = 5, .optional = true, ROUGH_IF("memory_estimated"),
                       .help = "The same in B"},
    [AT(MEMORY, CHANGE)] = {"memory_change", "B-A", JT_BYTES, .keep = 9, .optional = true, ROUGH_IF("memory_estimated"),
                            .help = "B less A; a method that a side lacks counts as 0 there"},
    [AT(MEMORY, RATIO)] = {"memory_ratio", "MEMORY RATIO", JT_SHARE, ROUGH_IF("memory_estimated"), .help = "B over A"},
    [AT(MEMORY, ESTIMATED)] = {"memory_estimated", "MEMORY ESTIMATED", JT_FLAG,
                               .help = "The figure of A or of B is an estimate"},
    [AT(RECOMPILES, A)] = {"recompiles_a", "RECOMPILES A", JT_COUNT, .keep = 5, .optional = true,
                           ROUGH_IF("recompiles_estimated"), .help = "Its recompiles in A"},
    [AT(RECOMPILES, B)] = {"recompiles_b", "RECOMPILES B", JT_COUNT, .keep = 5, .optional = true,
                           ROUGH_IF("recompiles_estimated"), .help = "The same in B"},
    [AT(RECOMPILES, CHANGE)] = {"recompiles_change", "B-A", JT_COUNT, .keep = 9, .optional = true,
                                ROUGH_IF("recompiles_estimated"),
                                .help = "B less A; a method that a side lacks counts as 0 there"},
    [AT(RECOMPILES, RATIO)] = {"recompiles_ratio", "RECOMPILES RATIO", JT_SHARE, ROUGH_IF("recompiles_estimated"),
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

const JtSchema jt_comparison_schema = {"diff", "What changed, by method", JT_COLUMNS(columns), METHOD, .sort = IMPACT};
const char *const jt_compared_panes[] = {[MEMORY] = "memstat", [RECOMPILES] = "deopts", [CODE] = "methods", NULL};

static const char *const compared_columns[] = {[MEMORY] = "peak", [RECOMPILES] = "count", [CODE] = "code_size"};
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
        const JtTable *pane = jt_snapshot_pane(snapshots->pdata[i], jt_compared_panes[measure]);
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
        bool estimate = jt_row_is_estimate(source, jt_schema_find(source->schema, compared_columns[measure]));
        jt_row_set(row, AT(measure, ESTIMATED), estimate || row->cells[AT(measure, ESTIMATED)].number > 0);
    }

    return known;
}

JtTable *jt_compare(const GPtrArray *before, const GPtrArray *after, const char *gate, GError **error)
{
    g_autoptr(JtTable) table = jt_table_new(&jt_comparison_schema);
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GRegex) varying =
        g_regex_new("(?<=\\$Lambda)\\$\\d+|/(0x[0-9a-f]+|\\d+)(?=::)| at [0-9a-f]{4,}(?=>)", G_REGEX_OPTIMIZE, 0, NULL);
    Comparison comparison = {table, rows, varying};
    g_autoptr(GString) lacking = g_string_new(NULL);
    int compared = 0;
    for (int measure = 0; measure < MEASURES; measure++) {
        bool in_a = add_side(&comparison, before, measure, A);
        bool in_b = add_side(&comparison, after, measure, B);
        compared += in_a && in_b;
        if (!in_a || !in_b)
            g_string_append_printf(lacking, "%s%s no figure in %s", lacking->len ? "; " : "",
                                   in_a   ? "B has"
                                   : in_b ? "A has"
                                          : "A and B have",
                                   jt_compared_panes[measure]);
        if (!(in_a && in_b) && gate && strcasestr(gate, prefixes[measure]))
            return jt_fail_null(error, JT_ERROR_FAILED, "--fail-if cannot be judged: %s", lacking->str);
        for (guint i = 0; in_a && in_b && i < table->rows->len; i++) {
            JtRow *row = table->rows->pdata[i];
            double a = row->cells[AT(measure, A)].number;
            double b = row->cells[AT(measure, B)].number;
            jt_row_set(row, AT(measure, CHANGE), isnan(a) && isnan(b) ? NAN : fmax(b, 0) - fmax(a, 0));
            jt_row_set(row, AT(measure, RATIO), b / a);
            jt_row_set(
                row, IMPACT,
                fmax(row->cells[IMPACT].number, fabs(row->cells[AT(measure, CHANGE)].number) / impact_units[measure]));
        }
    }
    table->partial = lacking->len ? g_strdup(lacking->str) : NULL;
    return compared ? g_steal_pointer(&table)
                    : jt_fail_null(error, JT_ERROR_FAILED, "there is nothing to compare: %s", lacking->str);
}
