#include "core/metrics/process_figures.h"

#include "core/metrics/picks.h"
#include "core/model/text.h"

#include <math.h>

/* The text of a term's label, or NULL if it has no label or that is empty. */
static const char *text_of(const JtTerm *term, const JtPick *pick)
{
    const char *text = term->label ? jt_metric_label(pick->metric, term->label) : "";
    return *text ? text : NULL;
}

/* The series of the first mapping that has any for this figure of the process. *term is then its term. */
static GArray *pick_for_process(const JtMappings *mappings, const JtMetricPage *page, JtField field,
                                const JtTerm **term)
{
    const GPtrArray *list = jt_mappings_list(mappings);
    GArray *picks = jt_picks_new();
    for (guint i = 0; i < list->len && picks->len == 0; i++) {
        const JtMapping *mapping = list->pdata[i];
        *term = mapping->terms[field];
        jt_picks_add(picks, mapping, field, page);
        if (picks->len && (*term)->label && !text_of(*term, &g_array_index(picks, JtPick, 0)))
            g_array_set_size(picks, 0);
    }
    return picks;
}

double jt_process_number(const JtMappings *mappings, const JtMetricPage *page, JtField field)
{
    const JtTerm *term = NULL;
    g_autoptr(GArray) picks = pick_for_process(mappings, page, field, &term);
    if (picks->len == 0)
        return NAN;
    if (term->label)
        return jt_leading_number(text_of(term, &g_array_index(picks, JtPick, 0)));
    JtSums sums = {0};
    for (guint i = 0; i < picks->len; i++)
        jt_sums_add(&sums, &g_array_index(picks, JtPick, i));
    bool adds_up = field == JT_FIELD_CPU_TIME || field == JT_FIELD_COMPILE_TIME || field == JT_FIELD_RSS;
    return picks->len == 1 || adds_up ? jt_sums_value(&sums, field) : NAN;
}

const char *jt_process_text(const JtMappings *mappings, const JtMetricPage *page, JtField field)
{
    const JtTerm *term = NULL;
    g_autoptr(GArray) picks = pick_for_process(mappings, page, field, &term);
    return picks->len ? text_of(term, &g_array_index(picks, JtPick, 0)) : NULL;
}

guint jt_process_series(const JtMappings *mappings, const JtMetricPage *page, JtField field)
{
    const JtTerm *term = NULL;
    g_autoptr(GArray) picks = pick_for_process(mappings, page, field, &term);
    return picks->len;
}
