#include "core/poll/settings.h"

#define SHORTEST_TIME 0.05
#define LONGEST_TIME 86400.0

JtSettings *jt_settings_new(const JtPlugin *const *plugins)
{
    JtSettings *settings = g_new(JtSettings, 1);
    *settings = (JtSettings){
        .plugins = plugins,
        .interval = 1,
        .timeout = 5,
        .levels = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .thresholds = jt_thresholds_new(),
    };
    return settings;
}

void jt_settings_free(JtSettings *settings)
{
    g_hash_table_unref(settings->levels);
    jt_thresholds_free(settings->thresholds);
    g_free(settings);
}

double jt_settings_level(const JtSettings *settings, const JtRule *rule)
{
    const double *level = g_hash_table_lookup(settings->levels, rule);
    return level ? *level : rule->level;
}

static bool set_time(double *slot, const char *text, GError **error)
{
    double seconds = 0;
    if (!jt_parse(JT_SECONDS, text, &seconds, error))
        return false;
    if (seconds < SHORTEST_TIME || seconds > LONGEST_TIME)
        return jt_fail(error, JT_ERROR_USAGE, "'%s' is not between 50ms and 24h", text);
    *slot = seconds;
    return true;
}

bool jt_settings_set_interval(JtSettings *settings, const char *text, GError **error)
{
    return set_time(&settings->interval, text, error);
}

bool jt_settings_set_timeout(JtSettings *settings, const char *text, GError **error)
{
    return set_time(&settings->timeout, text, error);
}

bool jt_settings_set_level(JtSettings *settings, const char *rule_id, const char *text, GError **error)
{
    const JtRule *rule = jt_plugins_find_rule(settings->plugins, rule_id);
    if (!rule)
        return jt_fail(error, JT_ERROR_USAGE, "there is no alert rule '%s'; the console's help lists them", rule_id);
    double level = g_ascii_strcasecmp(text, "on") == 0 ? rule->level : NAN;
    if (isnan(level) && g_ascii_strcasecmp(text, "off") != 0 && !jt_parse(rule->unit, text, &level, error))
        return false;
    g_hash_table_insert(settings->levels, (void *)rule, g_memdup2(&level, sizeof level));
    return true;
}

bool jt_settings_set_threshold(JtSettings *settings, const char *column, const char *text, GError **error)
{
    g_auto(GStrv) names = g_strsplit(column, ".", 2);
    if (g_strv_length(names) != 2)
        return jt_fail(error, JT_ERROR_USAGE, "'%s' is not PANE.COLUMN, such as memstat.peak", column);
    int pane = jt_plugins_find(settings->plugins, names[0], error);
    if (pane < 0)
        return false;
    JtThreshold threshold = {.schema = settings->plugins[pane]->schema};
    threshold.column = jt_schema_require(threshold.schema, names[1], error);
    if (threshold.column < 0 || !jt_threshold_parse(&threshold, text, error))
        return false;
    jt_thresholds_set(settings->thresholds, &threshold);
    return true;
}
