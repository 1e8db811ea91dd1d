#include "tui/cli/guard_options.h"

#include <string.h>

static bool has_unit(const char *word)
{
    return g_ascii_isalpha(word[strlen(word) - 1]);
}

static bool parse_level(JtUnit unit, const char *text, double *level, GError **error)
{
    g_autofree char *word = g_strstrip(g_strdup(text));
    if (g_ascii_strcasecmp(word, "off") == 0) {
        *level = NAN;
        return true;
    }
    bool is_parsed = jt_parse(unit, word, level, NULL);
    if (*word == '-' || (is_parsed && *level <= 0))
        return jt_fail(error, JT_ERROR_USAGE, "'%s' is not more than zero; to do without this level, say off", text);
    if (!is_parsed) {
        const char *expected = unit == JT_BYTES ? "a size, such as 512M or 1.5G" : "a time, such as 30s or 5m";
        return jt_fail(error, JT_ERROR_USAGE, "'%s' is neither off nor %s", text, expected);
    }
    /* Taken as bytes, 512 would stop every compile. */
    if (unit == JT_BYTES && !has_unit(word))
        return jt_fail(error, JT_ERROR_USAGE, "'%s' needs a unit, as in 512M or 1.5G", text);
    return true;
}

/* Without `text` it leaves *level alone. */
static bool read_level(const char *option, JtUnit unit, const char *text, double *level, GError **error)
{
    if (!text || parse_level(unit, text, level, error))
        return true;
    g_prefix_error(error, "%s: ", option);
    return false;
}

bool jt_guard_options_read(const JtGuardOptions *given, const JtSettings *settings, JtGuardPlan *plan, GError **error)
{
    *plan = (JtGuardPlan){
        .settings = settings,
        .levels = JT_USUAL_GUARD_LEVELS,
        .force = given->force ? JT_FORCED : JT_UNFORCED,
        .mode = given->dry_run ? JT_DRY_RUN : JT_FOR_REAL,
    };
    JtGuardLevels *levels = &plan->levels;
    return read_level("--compile-memory", JT_BYTES, given->compile_memory, &levels->compile_memory, error) &&
           read_level("--compile-time", JT_SECONDS, given->compile_time, &levels->compile_time, error) &&
           read_level("--headroom", JT_BYTES, given->headroom, &levels->headroom, error);
}

const char *jt_guard_options_any(const JtGuardOptions *given)
{
    if (given->compile_memory)
        return "--compile-memory";
    if (given->compile_time)
        return "--compile-time";
    if (given->headroom)
        return "--headroom";
    if (given->force)
        return "--force";
    if (given->dry_run)
        return "--dry-run";
    if (given->log)
        return "--log";
    if (given->exec)
        return "--exec";
    return NULL;
}
