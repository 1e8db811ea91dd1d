#include "core/target/prometheus/listing/labels.h"

#include "core/metrics/selector.h"

#include <string.h>

/* A query repeats it for each metric, and Prometheus takes 10M. */
#define LONGEST_MATCHER (24 << 10)

const char *jt_own_label(const JtMetric *metric, const char *name)
{
    for (guint i = 0; i < metric->label_count; i++) {
        const char *stored = metric->labels[i].name;
        if (g_str_has_prefix(stored, JT_EXPORTED) && g_str_equal(stored + strlen(JT_EXPORTED), name))
            return metric->labels[i].value;
    }
    return jt_metric_label(metric, name);
}

void jt_labels_add_once(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (void *)name);
}

bool jt_labels_agree(const JtMetric *one, const JtMetric *other)
{
    for (guint i = 0; i < one->label_count; i++) {
        const JtLabel *label = &one->labels[i];
        const char *value = jt_metric_label(other, label->name);
        if (*value && !g_str_equal(value, label->value))
            return false;
    }
    return true;
}

const char *jt_labels_key(GString *key, const JtMetric *metric, const char *const *names)
{
    g_string_truncate(key, 0);
    for (; *names; names++) {
        g_string_append(key, jt_metric_label(metric, *names));
        g_string_append_c(key, '\xff'); /* UTF-8 has no such byte */
    }
    return key->str;
}

/* Only a Prometheus that takes a name in quotes has names that need them. */
void jt_append_label_name(GString *query, const char *name)
{
    bool is_plain = *name && jt_metric_name_length(name) == strlen(name) && !strchr(name, ':');
    if (is_plain)
        g_string_append(query, name);
    else
        jt_query_append_string(query, name);
}

void jt_append_label_matchers(GString *query, const JtMetric *metric, const char *const *names)
{
    for (; *names; names++) {
        jt_append_label_name(query, *names);
        g_string_append_c(query, '=');
        jt_query_append_string(query, jt_metric_label(metric, *names));
        g_string_append_c(query, ',');
    }
}

char *jt_any_value_matcher(const char *label, GHashTable *values)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    GHashTableIter each;
    void *value = NULL;
    const char *separator = "";
    g_hash_table_iter_init(&each, values);
    while (g_hash_table_iter_next(&each, &value, NULL)) {
        g_autofree char *escaped = g_regex_escape_string(value, -1);
        g_string_append_printf(pattern, "%s%s", separator, escaped);
        separator = "|";
    }
    if (pattern->len > LONGEST_MATCHER)
        return g_strdup("");
    GString *matcher = g_string_append(g_string_new(label), "=~");
    jt_query_append_string(matcher, pattern->str);
    return g_string_free(g_string_append_c(matcher, ','), FALSE);
}
