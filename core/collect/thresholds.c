#include "core/collect/thresholds.h"

#include "core/os/lock.h"

struct JtThresholds {
    GMutex mutex;
    GArray *items;
};

bool jt_threshold_parse(JtThreshold *threshold, const char *text, GError **error)
{
    const JtColumn *column = &threshold->schema->columns[threshold->column];
    if (!jt_unit_is_quantity(column->unit))
        return jt_fail(error, JT_ERROR_USAGE, "a threshold needs a column of numbers, and %s is not one", column->id);
    g_autofree char *word = g_strstrip(g_strdup(text));
    threshold->below = *word == '<' || (*word != '>' && column->low_is_bad);
    threshold->level = NAN;
    return g_ascii_strcasecmp(word, "off") == 0 ||
           jt_parse(column->unit, word + (*word == '<' || *word == '>'), &threshold->level, error);
}

JtFigure jt_threshold_format(const JtThreshold *threshold)
{
    JtFigure figure = {"off"};
    if (!isnan(threshold->level))
        g_snprintf(figure.text, sizeof figure.text, "%c%s", threshold->below ? '<' : '>',
                   jt_format_exact(threshold->schema->columns[threshold->column].unit, threshold->level).text);
    return figure;
}

bool jt_threshold_passed(const JtThreshold *threshold, const JtRow *row)
{
    double value = row->cells[threshold->column].number;
    return threshold->below ? value < threshold->level : value > threshold->level;
}

JtThresholds *jt_thresholds_new(void)
{
    JtThresholds *thresholds = g_new0(JtThresholds, 1);
    g_mutex_init(&thresholds->mutex);
    thresholds->items = g_array_new(FALSE, FALSE, sizeof(JtThreshold));
    return thresholds;
}

void jt_thresholds_free(JtThresholds *thresholds)
{
    g_array_unref(thresholds->items);
    g_mutex_clear(&thresholds->mutex);
    g_free(thresholds);
}

static int find(const GArray *items, const JtSchema *schema, int column)
{
    for (guint i = 0; i < items->len; i++)
        if (g_array_index(items, JtThreshold, i).schema == schema &&
            g_array_index(items, JtThreshold, i).column == column)
            return (int)i;
    return -1;
}

void jt_thresholds_set(JtThresholds *thresholds, const JtThreshold *threshold)
{
    JT_LOCK(&thresholds->mutex);
    int index = find(thresholds->items, threshold->schema, threshold->column);
    if (index >= 0)
        g_array_remove_index(thresholds->items, index);
    if (!isnan(threshold->level))
        g_array_append_vals(thresholds->items, threshold, 1);
}

JtThreshold jt_thresholds_get(JtThresholds *thresholds, const JtSchema *schema, int column)
{
    JT_LOCK(&thresholds->mutex);
    int index = find(thresholds->items, schema, column);
    return index >= 0 ? g_array_index(thresholds->items, JtThreshold, index)
                      : (JtThreshold){schema, column, false, NAN};
}

GArray *jt_thresholds_list(JtThresholds *thresholds, const JtSchema *schema)
{
    JT_LOCK(&thresholds->mutex);
    GArray *list = g_array_new(FALSE, FALSE, sizeof(JtThreshold));
    for (guint i = 0; i < thresholds->items->len; i++)
        if (!schema || g_array_index(thresholds->items, JtThreshold, i).schema == schema)
            g_array_append_val(list, g_array_index(thresholds->items, JtThreshold, i));
    return list;
}
