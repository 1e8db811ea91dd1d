#include "plugins/memstat/gist.h"

#include "plugins/memstat/pane.h"

static const char *tell_result(const JtScene *scene)
{
    const char *result = jt_row_text(scene->row, JT_MEMSTAT_RESULT);
    if (!result)
        return "has ended, but how is not known";
    if (g_str_equal(result, "running"))
        return scene->snapshot->state == JT_TARGET_LIVE ? "is still running" : "was running when last seen";
    if (g_str_equal(result, "ok"))
        return "succeeded";
    if (g_str_equal(result, "oom"))
        return "was ended by its memory ceiling";
    if (g_str_equal(result, "crash"))
        return "crashed the JVM at its memory limit";
    return "gave up";
}

char *jt_memstat_gist(const JtScene *scene)
{
    const JtRow *row = scene->row;
    const char *compiler = jt_row_text(row, JT_MEMSTAT_COMPILER);
    if (jt_row_is_null(row, JT_MEMSTAT_PEAK))
        return NULL;
    JtFigure peak = jt_format(JT_BYTES, jt_row_number(row, JT_MEMSTAT_PEAK));
    if (g_strcmp0(compiler, JT_JOB_COMPILER) == 0) {
        if (jt_row_is_null(row, JT_MEMSTAT_RESULT))
            return g_strdup_printf("Its largest run took %s.", peak.text);
        return g_strdup_printf("Its largest run took %s. The latest %s.", peak.text, tell_result(scene));
    }
    g_autofree char *by = compiler ? g_strconcat(" by ", compiler, NULL) : g_strdup("");
    if (compiler)
        by[strlen(" by ")] = g_ascii_toupper(*compiler);
    return g_strdup_printf("Its largest compile%s took %s%s. The latest %s.", by,
                           jt_row_is_estimate(row, JT_MEMSTAT_PEAK) ? "at least " : "", peak.text, tell_result(scene));
}
