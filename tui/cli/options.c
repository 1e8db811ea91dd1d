#include "tui/cli/options.h"

#include "plugins/registry.h"

#define DEFAULT_MAX_SIZE (256 << 20)

bool jt_parse_duration(const char *text, double *seconds, GError **error)
{
    if (!text || jt_parse(JT_SECONDS, text, seconds, error))
        return true;
    g_prefix_error(error, "--for: ");
    return false;
}

const JtPlugin *jt_tracer(const JtApp *app, GError **error)
{
    if (app->settings->policy.readonly || app->settings->policy.no_attach)
        return jt_fail_null(error, JT_ERROR_USAGE, "--trace switches on a log in the JVM, which %s forbids",
                            app->settings->policy.readonly ? "readonly" : "no-attach");
    return &jt_deopts_plugin;
}

JtRecorder *jt_recorder_from_options(const char *path, const char *max_size, const JtSettings *settings, GError **error)
{
    double size = DEFAULT_MAX_SIZE;
    if (max_size && !jt_parse(JT_BYTES, max_size, &size, error))
        return NULL;
    return jt_recorder_new(path, size, settings, error);
}
