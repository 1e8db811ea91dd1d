#include "core/metrics/picks.h"

#include <math.h>

void jt_picks_add(GArray *picks, const JtMapping *mapping, JtField field, const JtMetricPage *page)
{
    const JtTerm *term = mapping->terms[field];
    if (!term || !term->selector)
        return;
    const GArray *family = jt_metric_page_find(page, jt_selector_name(term->selector));
    for (guint i = 0; family && i < family->len; i++) {
        const JtMetric *metric = &g_array_index(family, JtMetric, i);
        JtPick pick = {.metric = metric, .field = field, .value = metric->value * term->factor};
        if (jt_selector_matches(term->selector, metric))
            g_array_append_val(picks, pick);
    }
}

GArray *jt_picks_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(JtPick));
}

void jt_sums_add(JtSums *sums, const JtPick *pick)
{
    sums->sums[pick->field] += pick->value >= 0 ? pick->value : NAN;
    sums->counts[pick->field]++;
}

double jt_sums_value(const JtSums *sums, JtField field)
{
    bool may_be_endless = field == JT_FIELD_CAPACITY || field == JT_FIELD_FREE;
    double sum = sums->sums[field];
    if (sums->counts[field] == 0 || (isinf(sum) && !may_be_endless))
        return NAN;
    return sum;
}
