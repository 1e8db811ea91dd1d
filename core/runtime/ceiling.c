#include "core/runtime/ceiling.h"

#include "core/model/text.h"

#include <math.h>

/* Below this, the unit was surely left out. */
#define SMALLEST_MEMORY_CEILING 1024

const JtKindInfo jt_kinds[JT_KIND_COUNT] = {
    [JT_MEMORY] = {"memory", "MemLimit", JT_BYTES},
    [JT_NODES] = {"nodes", "MaxNodeLimit", JT_COUNT},
    [JT_EXCLUDE] = {"exclude", "Exclude", JT_COUNT},
};

const char *const jt_compiler_names[JT_COMPILER_COUNT] = {"c1", "c2"};

static void clear_ceiling(void *data)
{
    jt_pattern_free(((JtCeiling *)data)->pattern);
}

GArray *jt_ceilings_new(void)
{
    GArray *ceilings = g_array_new(FALSE, FALSE, sizeof(JtCeiling));
    g_array_set_clear_func(ceilings, clear_ceiling);
    return ceilings;
}

static void insert(GArray *ceilings, guint index, const JtCeiling *ceiling)
{
    JtCeiling copy = *ceiling;
    copy.pattern = jt_pattern_copy(ceiling->pattern);
    g_array_insert_val(ceilings, index, copy);
}

void jt_ceilings_append(GArray *ceilings, const JtCeiling *ceiling)
{
    insert(ceilings, ceilings->len, ceiling);
}

void jt_ceilings_prepend(GArray *ceilings, const JtCeiling *ceiling)
{
    insert(ceilings, 0, ceiling);
}

JtCeiling *jt_ceilings_find(const GArray *ceilings, const JtCeiling *like)
{
    for (guint i = 0; i < ceilings->len; i++) {
        JtCeiling *ceiling = &g_array_index(ceilings, JtCeiling, i);
        if (ceiling->kind == like->kind && ceiling->compiler == like->compiler &&
            jt_pattern_equal(ceiling->pattern, like->pattern))
            return ceiling;
    }
    return NULL;
}

char *jt_ceiling_tag(const JtCeiling *ceiling)
{
    return g_strdup_printf("%s_%.0f_%s%s", jt_kinds[ceiling->kind].name, ceiling->value,
                           jt_format(JT_ID, ceiling->bailouts).text, ceiling->by_guard ? "_" JT_OWNER_GUARD : "");
}

bool jt_ceiling_read_tag(const char *tag, JtCeiling *ceiling)
{
    g_auto(GStrv) parts = g_strsplit(tag, "_", 5);
    int kind = g_strv_length(parts) >= 3 ? jt_kind_find(parts[0]) : -1;
    if (kind < 0)
        return false;
    ceiling->kind = kind;
    ceiling->value = floor(jt_leading_number(parts[1]));
    ceiling->bailouts = jt_leading_number(parts[2]);
    ceiling->by_guard = g_strcmp0(parts[3], JT_OWNER_GUARD) == 0;
    return ceiling->value >= 1 && ceiling->value <= JT_MEMORY_CEILING_MAX;
}

bool jt_ceiling_parse_value(JtKind kind, const char *text, double *value, GError **error)
{
    g_autofree char *amount = g_strdup(text);
    if (kind == JT_NODES && g_str_has_suffix(amount, "n")) /* as the console takes it */
        amount[strlen(amount) - 1] = '\0';
    if (kind == JT_NODES && strpbrk(amount, "mMgG") && jt_parse(JT_BYTES, amount, value, NULL))
        return jt_fail(
            error, JT_ERROR_USAGE,
            "a node ceiling takes a count, such as 15000; for a size like %s, write memory in place of nodes", amount);
    bool has_unit = amount[strspn(amount, "0123456789")] != '\0';
    if (kind == JT_MEMORY && !has_unit && jt_leading_number(amount) < 1 << 20)
        return jt_fail(error, JT_ERROR_USAGE, "a ceiling of %s bytes would stop most compiles; did you mean %sM?",
                       amount, amount);
    return jt_parse(jt_kinds[kind].unit, amount, value, error);
}

bool jt_ceiling_check_value(JtKind kind, double value, GError **error)
{
    if (kind == JT_MEMORY && value > JT_MEMORY_CEILING_MAX)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "HotSpot stores a memory ceiling of 2G or more as an order to crash; choose 2047M or less");
    if (kind == JT_NODES && value > JT_NODE_CEILING_MAX)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "a node ceiling over %d overflows in HotSpot and fails every compile; its own limit is 80000",
                       JT_NODE_CEILING_MAX);
    if (!(value >= 1) || value != floor(value))
        return jt_fail(error, JT_ERROR_USAGE, "a %s ceiling is a whole number above 0",
                       kind == JT_MEMORY ? "memory" : "node");
    if (kind == JT_MEMORY && value < SMALLEST_MEMORY_CEILING)
        return jt_fail(error, JT_ERROR_USAGE, "a ceiling of %.0f bytes would stop every compile; did you mean %.0fM?",
                       value, value);
    return true;
}

char *jt_ceiling_describe(JtKind kind, double value)
{
    if (kind == JT_EXCLUDE)
        return g_strdup("an exclusion");
    return g_strdup_printf("a %s ceiling of %s", kind == JT_MEMORY ? "memory" : "node",
                           jt_format_exact(jt_kinds[kind].unit, value).text);
}

int jt_kind_find(const char *name)
{
    for (int kind = 0; name && kind < JT_KIND_COUNT; kind++)
        if (g_ascii_strcasecmp(name, jt_kinds[kind].name) == 0)
            return kind;
    return -1;
}
