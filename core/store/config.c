#include "core/store/config.h"

#include "core/store/config_ceilings.h"
#include "core/store/target_words.h"

#include <errno.h>
#include <string.h>

typedef struct {
    JtSettings *settings;
    JtIniHandler other;
    void *data;
} Loader;

typedef struct {
    GString *text;
    const char *replaced;
} Rewrite;

static char *thresholds_path(void)
{
    return g_build_filename(g_get_user_state_dir(), "jittop", "thresholds.ini", NULL);
}

static bool set_switch(bool *slot, const char *value, GError **error)
{
    double on = 0;
    bool parsed = jt_parse(JT_FLAG, value, &on, error);
    *slot = on != 0;
    return parsed;
}

static bool set_general(JtSettings *settings, const char *key, const char *value, GError **error)
{
    if (g_str_equal(key, "interval"))
        return jt_settings_set_interval(settings, value, error);
    if (g_str_equal(key, "timeout"))
        return jt_settings_set_timeout(settings, value, error);
    if (g_str_equal(key, "readonly"))
        return set_switch(&settings->policy.readonly, value, error);
    if (g_str_equal(key, "no-attach"))
        return set_switch(&settings->policy.no_attach, value, error);
    if (g_str_equal(key, "no-memory"))
        return set_switch(&settings->policy.no_memory, value, error);
    return jt_fail(error, JT_ERROR_USAGE,
                   "[general] has no '%s'; it has interval, timeout, readonly, no-attach and no-memory", key);
}

static bool set_group(JtGroup *group, const char *key, const char *value, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!g_str_equal(key, "target") && !g_str_equal(key, "targets"))
        return jt_access_set(&group->access, key, value, &cause) ||
               jt_fail(error, JT_ERROR_USAGE, "%s%s", cause->message,
                       jt_error_is(cause, JT_ERROR_NOT_FOUND) ? ", beside targets" : "");
    jt_target_words_split(value, group->targets);
    return true;
}

static bool set_remote(JtSettings *settings, const char *key, const char *value, GError **error)
{
    return jt_access_set(&settings->access, key, value, error) &&
           jt_access_set(&settings->remote_section, key, value, error);
}

/* The name in a section such as `group shop` or `group "shop"`. NULL for a section of another kind. */
static char *section_name(const char *section, const char *kind)
{
    if (!g_str_has_prefix(section, kind))
        return NULL;
    const char *rest = section + strlen(kind);
    if (strspn(rest, " :.\t") == 0)
        return NULL;
    char *name = g_strdup(rest + 1);
    g_strdelimit(name, "\"", ' ');
    return g_strstrip(name);
}

static bool load_entry(const char *section, const char *name, const char *value, void *data, GError **error)
{
    const Loader *loader = data;
    g_autofree char *key = g_strdelimit(g_ascii_strdown(name, -1), "_", '-');
    g_autofree char *group = section_name(section, "group");
    g_autofree char *application = section_name(section, "ceilings");
    if (g_str_equal(section, "general") || !*section)
        return set_general(loader->settings, key, value, error);
    if (g_str_equal(section, "remote"))
        return set_remote(loader->settings, key, value, error);
    if (group)
        return set_group(jt_settings_group(loader->settings, group), key, value, error);
    if (application || g_str_equal(section, "ceilings"))
        return jt_config_read_ceilings(loader->settings, application ? application : "", key, value, error);
    if (jt_mappings_take_section(section))
        return jt_mappings_set(loader->settings->mappings, section, key, value, error);
    if (g_str_equal(section, "alerts"))
        return jt_settings_set_level(loader->settings, name, value, error);
    if (g_str_equal(section, "thresholds"))
        return jt_settings_set_threshold(loader->settings, name, value, error);
    return loader->other(section, name, value, loader->data, error);
}

/* A file that jittop may do without is also missing when its directory is closed to this user, as under `sudo -u`. */
static bool read_if_present(const char *path, JtIniHandler handler, void *data, GError **error)
{
    return !g_file_test(path, G_FILE_TEST_EXISTS) || jt_ini_read(path, handler, data, error);
}

bool jt_config_load(JtSettings *settings, const char *path, JtIniHandler other, void *data, GError **error)
{
    Loader loader = {.settings = settings, .other = other, .data = data};
    g_autofree char *standard = g_build_filename(g_get_user_config_dir(), "jittop", "config.ini", NULL);
    g_autofree char *kept = thresholds_path();
    if (path && !jt_ini_read(path, load_entry, &loader, error))
        return false;
    if (!path && !read_if_present(standard, load_entry, &loader, error))
        return false;
    if (!read_if_present(kept, load_entry, &loader, error))
        return false;
    if (jt_mappings_finish(settings->mappings, error))
        return true;
    g_prefix_error(error, "%s: ", path ? path : standard);
    return false;
}

static bool copy_entry(G_GNUC_UNUSED const char *section, const char *name, const char *value, void *data,
                       G_GNUC_UNUSED GError **error)
{
    Rewrite *rewrite = data;
    if (!g_str_equal(name, rewrite->replaced))
        g_string_append_printf(rewrite->text, "%s = %s\n", name, value);
    return true;
}

bool jt_config_keep_threshold(const JtThreshold *threshold, GError **error)
{
    g_autofree char *path = thresholds_path();
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *name =
        g_strconcat(threshold->schema->id, ".", threshold->schema->columns[threshold->column].id, NULL);
    g_autoptr(GString) text = g_string_new("# Written by jittop. These override config.ini.\n[thresholds]\n");
    if (!read_if_present(path, copy_entry, &(Rewrite){.text = text, .replaced = name}, error))
        return false;
    g_string_append_printf(text, "%s = %s\n", name, jt_threshold_format(threshold).text);
    if (g_mkdir_with_parents(directory, 0700) < 0)
        return jt_fail(error, JT_ERROR_FAILED, "cannot make %s: %s", directory, g_strerror(errno));
    return g_file_set_contents(path, text->str, -1, error);
}
