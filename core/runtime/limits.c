#include "core/runtime/limits.h"

static void clear_limit(void *data)
{
    JtLimit *limit = data;
    g_free(limit->pattern);
    g_free(limit->settings);
}

GArray *jt_limit_array_new(void)
{
    GArray *limits = g_array_new(FALSE, FALSE, sizeof(JtLimit));
    g_array_set_clear_func(limits, clear_limit);
    return limits;
}

char *jt_limits_describe(const JtLimits *limits)
{
    bool has_memory = limits->memory > 0;
    bool has_nodes = !isnan(limits->nodes);
    if (limits->exclude)
        return g_strdup("exclude");
    if (!has_memory && !has_nodes)
        return NULL;
    JtFigure memory = jt_format(JT_BYTES, limits->memory);
    JtFigure nodes = jt_format(JT_ID, limits->nodes);
    if (!has_nodes)
        return g_strdup(memory.text);
    if (!has_memory)
        return g_strdup_printf("%sn", nodes.text);
    return g_strdup_printf("%s %sn", memory.text, nodes.text);
}

json_t *jt_ceiling_set_request(const char *pattern, JtKind kind, double value, const char *compiler)
{
    json_t *arguments = json_pack("{so}", "pattern", jt_json_text(pattern));
    json_object_set_new(arguments, jt_kinds[kind].name, kind == JT_EXCLUDE ? json_true() : jt_json_number(value));
    if (compiler)
        json_object_set_new(arguments, "compiler", jt_json_text(compiler));
    return jt_request_new("ceiling.set", arguments);
}
