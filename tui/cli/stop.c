/* jittop stop */
#include "plugins/compiles/stop.h"

#include "plugins/registry.h"
#include "tui/cli/change.h"

#include <stdio.h>

static struct {
    gboolean force, dry_run;
} given;

static const GOptionEntry options[] = {
    {"force", 0, 0, G_OPTION_ARG_NONE, &given.force, "Also on a JDK where a stop is risky, or was never measured",
     NULL},
    {"dry-run", 0, 0, G_OPTION_ARG_NONE, &given.dry_run, "Say which compile would be stopped, and leave it", NULL},
    {0},
};

static bool check_usage(const JtApp *app, GError **error)
{
    if (app->count == 0)
        return jt_fail(error, JT_ERROR_USAGE, "stop needs a TARGET; `jittop list` shows those on this host");
    if (app->count > 2)
        return jt_fail(error, JT_ERROR_USAGE,
                       "stop takes a TARGET and at most one PATTERN; quote it, or the shell expands * and $");
    if (app->format == JT_FORMAT_CSV)
        return jt_fail(error, JT_ERROR_USAGE, "stop has no table to print; its format is text or json");
    return true;
}

/* `pattern` may be NULL. */
static json_t *stop_request(const char *pattern)
{
    json_t *arguments = json_object();
    if (pattern)
        json_object_set_new(arguments, "pattern", jt_json_text(pattern));
    if (given.force)
        json_object_set_new(arguments, "force", json_true());
    return jt_request_new(JT_STOP_COMPILE, arguments);
}

/* In the shape of a server's reply to the same action. */
static void print_as_json(const JtChangeMade *made)
{
    g_autoptr(GPtrArray) snapshots = g_ptr_array_new();
    g_ptr_array_add(snapshots, made->target);
    g_autoptr(json_t) document = jt_json_document(snapshots, made->receipt->time, NULL);
    json_object_set_new(document, "result", jt_outcome_json(&made->receipt->outcome, made->receipt->request.mode));
    g_autofree char *line = jt_json_line(document);
    puts(line);
}

static bool run(JtApp *app, GError **error)
{
    if (!check_usage(app, error))
        return false;
    g_autoptr(json_t) body = stop_request(app->arguments[1]);
    JtOrder order = {
        .pane = &jt_compiles_plugin,
        .kind = JT_ORDER_CHANGE,
        .body = body,
        .mode = given.dry_run ? JT_DRY_RUN : JT_FOR_REAL,
        .attempt = "stop a compile in",
    };
    g_auto(JtChangeMade) made = {0};
    if (!jt_change_only(app, app->arguments[0], order, &made, error))
        return false;
    if (app->format == JT_FORMAT_JSON)
        print_as_json(&made);
    return true;
}

const JtCommand jt_stop_command = {
    .name = "stop",
    .usage = "TARGET [PATTERN]",
    .summary = "End a C2 compile that is running now; its method then runs as C1 code\n\n"
               "  jittop stop TARGET             the one compile that has run away\n"
               "  jittop stop TARGET PATTERN     that of a method, such as 'com.acme.Report::render'\n\n"
               "A stop writes into the JVM's memory, can crash it, and cannot be undone. --dry-run states the risk.",
    .options = options,
    .run = run,
};
