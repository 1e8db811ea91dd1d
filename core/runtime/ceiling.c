#include "core/runtime/ceiling.h"

#include "core/model/text.h"

#include <math.h>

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
    return g_strdup_printf("%s_%.0f_%s", jt_kinds[ceiling->kind].name, ceiling->value,
                           jt_format(JT_ID, ceiling->bailouts).text);
}

bool jt_ceiling_read_tag(const char *tag, JtCeiling *ceiling)
{
    g_auto(GStrv) parts = g_strsplit(tag, "_", 4);
    int kind = g_strv_length(parts) >= 3 ? jt_kind_find(parts[0]) : -1;
    if (kind < 0)
        return false;
    ceiling->kind = kind;
    ceiling->value = floor(jt_leading_number(parts[1]));
    ceiling->bailouts = jt_leading_number(parts[2]);
    return ceiling->value >= 1 && ceiling->value <= JT_MEMORY_CEILING_MAX;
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
