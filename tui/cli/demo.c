/* jittop demo: starts a JVM whose compiler misbehaves and the probe's example, opens the console on them, and cleans
 * up. */
#include "core/model/query.h"
#include "core/runtime/runtime.h"
#include "core/target/resolve.h"
#include "plugins/memstat/pane.h"
#include "plugins/registry.h"
#include "tui/cli/app.h"
#include "tui/console/loop.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define START_SECONDS 120
#define STOP_SECONDS 5
/* Under the usual level, so that the finding comes within seconds, and also for the short compile. */
#define COMPILE_MEMORY_LEVEL "48M"

extern const char jt_demo_source[]; /* share/demo/Demo.java */

/* The child keeps running through Ctrl-Z, and never outlives jittop. A stop is made by another child of jittop, which
 * Yama lets in only if this one has named their parent. */
static void detach_child(G_GNUC_UNUSED void *data)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_PTRACER, getppid());
}

static void stop_child(GPid pid)
{
    JtDeadline deadline = jt_deadline(STOP_SECONDS, NULL);
    kill(pid, SIGTERM); /* lets a JVM remove its files in /tmp */
    while (waitpid(pid, NULL, WNOHANG) == 0)
        if (!jt_deadline_pause(&deadline))
            kill(pid, SIGKILL);
}

static bool wait_until_ready(int output, GError **error)
{
    JtDeadline deadline = jt_deadline(START_SECONDS, NULL);
    g_autoptr(GString) printed = g_string_new(NULL);
    char buffer[512];
    ssize_t count = 0;
    while (jt_wait_fd(output, POLLIN, &deadline) && (count = read(output, buffer, sizeof buffer)) > 0)
        if (strstr(g_string_append_len(printed, buffer, count)->str, "READY\n"))
            return true;
    return jt_fail(error, JT_ERROR_FAILED, "the demo's program did not start: %.1000s", g_strstrip(printed->str));
}

/* Returns 0 on failure. */
static GPid start_child(const char *const *arguments, GError **error)
{
    int ends[2];
    GPid pid = 0;
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return 0;
    g_auto(JtFd) output = ends[0];
    g_spawn_async_with_fds("/", (char **)arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD, detach_child, NULL, &pid, -1,
                           ends[1], ends[1], error);
    close(ends[1]);
    if (pid && !wait_until_ready(output, error)) {
        stop_child(pid);
        return 0;
    }
    return pid;
}

static GPid start_jvm(const JtLauncher *java, GError **error)
{
    g_autofree char *directory = g_dir_make_tmp("jittop-demo-XXXXXX", error);
    if (!directory)
        return 0;
    g_autofree char *source = g_build_filename(directory, "Demo.java", NULL);
    const char *command[] = {java->program, source, java->allows_stop ? "long" : "short", NULL};
    jt_say("starting the demo on %s", java->description);
    GPid pid = 0;
    if (g_file_set_contents(source, jt_demo_source, -1, error))
        pid = start_child(command, error);
    g_unlink(source);
    g_rmdir(directory);
    return pid;
}

static GPid start_example(GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return 0;
    g_autofree char *directory = g_path_get_dirname(self);
    g_autofree char *example = g_build_filename(directory, "jittop-probe-example", NULL);
    return start_child((const char *[]){example, NULL}, error);
}

/* The overview's first finding, once that is about the costly method; or NULL. */
static const JtRow *hog_on_top(const JtSnapshot *selected)
{
    const JtRow *finding = jt_snapshot_first_row(selected, jt_overview_plugin.schema);
    const char *method = jt_role_text(finding, JT_ROLE_METHOD);
    return method && g_str_has_prefix(method, "Hog::") ? finding : NULL;
}

/* The memstat pane's first row, once that is the costly method's; or NULL. */
static const JtRow *hog_in_memstat(const JtSnapshot *selected)
{
    const JtTable *pane = jt_snapshot_pane(selected, jt_memstat_plugin.schema);
    g_autoptr(GPtrArray) top = pane ? jt_query_run(&(JtQuery){.top = 1}, pane) : g_ptr_array_new();
    const JtRow *row = top->len ? top->pdata[0] : NULL;
    if (g_strcmp0(jt_role_text(row, JT_ROLE_COMPILER), "c2") == 0 && g_str_has_prefix(jt_row_name(row), "Hog::"))
        return row;
    return NULL;
}

static bool is_running(const JtRow *row)
{
    return g_strcmp0(jt_row_text(row, JT_MEMSTAT_RESULT), "running") == 0;
}

static const char *hint_without_stop(const JtSnapshot *selected)
{
    if (!jt_snapshot_is_hotspot(selected))
        return "Demo: in rings (6), c enlarges the histories; in savers (7), c calms the saver.";
    if (hog_on_top(selected))
        return "Demo: C2 takes up Hog::hog again and again. To cap it, press c, Enter, then y.";
    const JtRow *hog = hog_in_memstat(selected);
    if (hog && !is_running(hog))
        return "Demo: C2 takes up Hog::hog again and again. To cap it: 2, c, Enter, then y.";
    return "Demo: watch the compiler's memory grow. (n shows the probe's example.)";
}

static const char *hint_with_stop(const JtSnapshot *selected)
{
    if (hog_on_top(selected) && is_running(hog_in_memstat(selected)))
        return "Demo: the compile of Hog::hog has run away. To stop it, press X, then y.";
    return hint_without_stop(selected);
}

static bool watch(const JtApp *app, GPid jvm, GPid example, JtHint hint, GError **error)
{
    g_autofree char *first = g_strdup_printf("pid:%d", jvm ? jvm : example);
    g_autofree char *second = g_strdup_printf("pid:%d", example);
    g_autoptr(GPtrArray) targets = jt_targets_resolve((char *[]){first, second, NULL}, app->settings, error);
    JtConsoleStart start = {
        .targets = targets,
        .pane = jt_plugins_index(app->settings->plugins, &jt_overview_plugin),
        .hint = hint,
        .transient = true,
    };
    return targets && jt_console_run(app->settings, app->keys, &start, error);
}

static bool run(JtApp *app, GError **error)
{
    if (app->count)
        return jt_fail(error, JT_ERROR_USAGE, "demo takes no target; it starts its own");
    if (!jt_console_possible(error))
        return false;
    if (!jt_settings_set_level(app->settings, "compile-memory", COMPILE_MEMORY_LEVEL, error))
        return false;
    JtLauncher java = {0};
    bool has_java = jt_launching_find(app->settings->policy.runtimes)->find_launcher(&java);
    GPid jvm = has_java ? start_jvm(&java, error) : 0;
    g_free(java.program);
    g_free(java.description);
    if (has_java && !jvm)
        return false;
    GPid example = start_example(error);
    bool ran = example && watch(app, jvm, example, java.allows_stop ? hint_with_stop : hint_without_stop, error);
    if (example)
        stop_child(example);
    if (jvm)
        stop_child(jvm);
    return ran;
}

const JtCommand jt_demo_command = {
    .name = "demo",
    .usage = "",
    .summary = "Start a JVM that misbehaves and the probe's example, and watch them",
    .run = run,
};
