#include "core/collect/settings.h"

#include "core/runtime/runtime.h"

#include <string.h>

#define SHORTEST_TIME 0.05
#define LONGEST_TIME 86400.0

typedef struct {
    char *part;
    JtCeiling ceiling;
} Standing;

static void clear_standing(void *data)
{
    Standing *standing = data;
    g_free(standing->part);
    jt_pattern_free(standing->ceiling.pattern);
}

static void free_group(void *data)
{
    JtGroup *group = data;
    g_ptr_array_unref(group->targets);
    jt_access_clear(&group->access);
    g_free(group);
}

JtSettings *jt_settings_new(const JtPlugin *const *plugins)
{
    JtSettings *settings = g_new(JtSettings, 1);
    *settings = (JtSettings){
        .plugins = plugins,
        .policy = {.runtimes = jt_runtimes, .interval = 1, .timeout = 5},
        .levels = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .thresholds = jt_thresholds_new(),
        .mappings = jt_mappings_new(),
        .groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_group),
        .standing = g_array_new(FALSE, FALSE, sizeof(Standing)),
    };
    settings->policy.mappings = settings->mappings;
    g_array_set_clear_func(settings->standing, clear_standing);
    return settings;
}

void jt_settings_free(JtSettings *settings)
{
    g_hash_table_unref(settings->levels);
    jt_thresholds_free(settings->thresholds);
    jt_mappings_free(settings->mappings);
    g_hash_table_unref(settings->groups);
    g_array_unref(settings->standing);
    jt_access_clear(&settings->access);
    jt_access_clear(&settings->remote_section);
    g_free(settings);
}

JtGroup *jt_settings_group(JtSettings *settings, const char *name)
{
    JtGroup *group = g_hash_table_lookup(settings->groups, name);
    if (!group) {
        group = g_new0(JtGroup, 1);
        group->targets = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(settings->groups, g_strdup(name), group);
    }
    return group;
}

void jt_settings_add_standing(JtSettings *settings, const char *part, const JtCeiling *ceiling)
{
    Standing standing = {.part = g_strdup(part), .ceiling = *ceiling};
    standing.ceiling.pattern = jt_pattern_copy(ceiling->pattern);
    g_array_append_val(settings->standing, standing);
}

static void put_ceiling(GArray *ceilings, const JtCeiling *ceiling)
{
    JtCeiling *like = jt_ceilings_find(ceilings, ceiling);
    if (like)
        like->value = ceiling->value;
    else
        jt_ceilings_append(ceilings, ceiling);
}

GArray *jt_settings_standing(const JtSettings *settings, const char *application)
{
    GArray *ceilings = jt_ceilings_new();
    for (guint i = 0; i < settings->standing->len; i++) {
        const Standing *standing = &g_array_index(settings->standing, Standing, i);
        if (!*standing->part)
            put_ceiling(ceilings, &standing->ceiling);
    }
    for (guint i = 0; i < settings->standing->len; i++) {
        const Standing *standing = &g_array_index(settings->standing, Standing, i);
        if (*standing->part && strcasestr(application, standing->part))
            put_ceiling(ceilings, &standing->ceiling);
    }
    return ceilings;
}

double jt_settings_level(const JtSettings *settings, const JtRule *rule)
{
    const double *level = g_hash_table_lookup(settings->levels, rule);
    return level ? *level : rule->level;
}

double jt_settings_level_even_if_off(const JtSettings *settings, const JtRule *rule)
{
    double level = jt_settings_level(settings, rule);
    return isnan(level) ? rule->level : level;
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
    return set_time(&settings->policy.interval, text, error);
}

bool jt_settings_set_timeout(JtSettings *settings, const char *text, GError **error)
{
    return set_time(&settings->policy.timeout, text, error);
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
