#include "plugins/guard/levels.h"

/* A compile that would soon be stopped anyway, or is this large, may be what kills a JVM, with or without a cgroup. */
#define DANGEROUS_GROWTH (128 << 20)
#define DANGEROUS_HEADROOM (256 << 20)

JtGuardCause jt_levels_passed_by(const JtGuardLevels *levels, const JtCompile *compile)
{
    if (compile->growth >= levels->compile_memory)
        return JT_BY_COMPILE_MEMORY;
    return compile->cpu >= levels->compile_time ? JT_BY_COMPILE_TIME : JT_NO_CAUSE;
}

bool jt_compile_is_dangerous(const JtCompile *compile, double headroom)
{
    return compile->growth >= DANGEROUS_GROWTH ||
           (compile->growth >= JT_BLAMED_GROWTH && headroom < DANGEROUS_HEADROOM);
}

char *jt_levels_describe(const JtGuardLevels *levels)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    const struct {
        double level;
        JtUnit unit;
        const char *words;
    } each[] = {
        {levels->compile_memory, JT_BYTES, "of growth"},
        {levels->compile_time, JT_SECONDS, "of CPU"},
        {levels->headroom, JT_BYTES, "left in its cgroup"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(each); i++) {
        g_autofree char *part = g_strjoin(" ", jt_format_exact(each[i].unit, each[i].level).text, each[i].words, NULL);
        if (!isnan(each[i].level))
            g_strv_builder_add(parts, part);
    }
    g_auto(GStrv) list = g_strv_builder_end(parts);
    return *list ? g_strjoinv(", or ", list) : NULL;
}
