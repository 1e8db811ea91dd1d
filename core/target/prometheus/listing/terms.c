#include "core/target/prometheus/listing/terms.h"

#include "core/target/prometheus/listing/labels.h"

/* It holds two samples even of a target that is scraped as seldom as Prometheus can follow. */
#define RATE_RANGE "[10m]"

static void add_text(GPtrArray *texts, char *text)
{
    if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(texts, text);
}

void jt_term_add_selectors(const JtTerm *term, const char *matchers, GPtrArray *selectors)
{
    const char *name = jt_selector_name(term->selector);
    g_autoptr(GString) own = g_string_new(NULL);
    jt_selector_append_matchers(term->selector, own);
    add_text(selectors, g_strdup_printf("%s{%s%s}", name, own->str, matchers));
    if (own->len == 0)
        return;
    g_autoptr(GString) renamed = g_string_new(NULL);
    jt_selector_append_prefixed_matchers(term->selector, JT_EXPORTED, renamed);
    for (guint i = 0; jt_selector_label(term->selector, i); i++)
        g_string_append_printf(renamed, JT_EXPORTED "%s!=\"\",", jt_selector_label(term->selector, i));
    add_text(selectors, g_strdup_printf("%s{%s%s}", name, renamed->str, matchers));
}

void jt_term_add_labels(const JtMapping *mapping, const JtTerm *term, GPtrArray *labels)
{
    for (guint i = 0; jt_selector_label(term->selector, i); i++)
        jt_labels_add_once(labels, jt_selector_label(term->selector, i));
    if (term->label)
        jt_labels_add_once(labels, term->label);
    for (char **label = mapping->labels; label && *label; label++)
        jt_labels_add_once(labels, *label);
}

static char *read_one(const char *selector, JtReadingKind kind)
{
    switch (kind) {
    case JT_READ_LAST_VALUE:
        return g_strdup_printf("last_over_time(%s[1h])", selector);
    case JT_READ_RATE:
        return g_strdup_printf("irate(%s" RATE_RANGE ")", selector);
    case JT_READ_SLOW_RATE:
        return g_strdup_printf("(rate(%s[2m]) or irate(%s" RATE_RANGE "))", selector, selector);
    default:
        return g_strdup(selector);
    }
}

char *jt_promql_read(const GPtrArray *selectors, JtReadingKind kind)
{
    g_autoptr(GPtrArray) readings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < selectors->len; i++)
        g_ptr_array_add(readings, read_one(selectors->pdata[i], kind));
    return jt_promql_union(readings);
}

char *jt_promql_sum(const char *expression, const JtScope *scope, const GPtrArray *labels)
{
    GString *query = g_string_new("sum by(");
    for (const char *const *label = scope->labels; *label; label++) {
        jt_append_label_name(query, *label);
        g_string_append_c(query, ',');
    }
    for (guint i = 0; labels && i < labels->len; i++) {
        const char *label = labels->pdata[i];
        g_string_append_printf(query, "%s," JT_EXPORTED "%s,", label, label);
    }
    g_string_append_printf(query, ")(%s)", expression);
    return g_string_free(query, FALSE);
}

/* Each `or` goes through all series on both of its sides, so a tree of them is much cheaper than a chain. */
char *jt_promql_union(const GPtrArray *expressions)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < expressions->len; i++)
        g_ptr_array_add(queue, g_strdup(expressions->pdata[i]));
    while (queue->len > 1) {
        g_autofree char *left = g_ptr_array_steal_index(queue, 0);
        g_autofree char *right = g_ptr_array_steal_index(queue, 0);
        g_ptr_array_add(queue, g_strdup_printf("(%s or %s)", left, right));
    }
    return g_ptr_array_steal_index(queue, 0);
}
