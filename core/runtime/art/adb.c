#include "core/runtime/art/adb.h"

#include "core/model/text.h"
#include "core/runtime/art/shell.h"

#include <string.h>

#define FIRST_DEBUGGERD_API 29
#define DUMP_TIMEOUTS 3
#define DUMP_POLL_US 200000

typedef struct {
    JtArtSource art;
    JtShell *shell;
    double timeout;
    char *package;
    double started; /* the process's start time on the device, which tells it from another of the same pid */

    JtArtReader reader;
} Device;

static char *G_GNUC_PRINTF(3, 4) run(Device *device, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    JtDeadline deadline = jt_deadline(device->timeout, device->art.source.cancelled);
    return jt_shell_run(device->shell, script, &deadline, error);
}

/* The value of a line that starts with `key`. */
static const char *field(const char *output, const char *key)
{
    g_autofree char *start = g_strconcat("\n", key, NULL);
    return jt_after(output, start);
}

static bool stat_in(const char *text, JtStat *stat)
{
    g_autofree char *line = text ? g_strndup(text, strcspn(text, "\n")) : NULL;
    return line && jt_stat_parse(line, stat);
}

static bool refresh(JtSource *source, GError **error)
{
    Device *device = (Device *)source;
    /* `read` and `echo` are built in, so a poll starts few processes on the device however many threads there are. */
    g_autofree char *output =
        run(device, error,
            "p=/proc/%d; echo; read l <$p/stat && echo \"stat $l\"; read l </proc/uptime; echo \"up $l\"; grep VmRSS "
            "$p/status; "
            "for t in $p/task/*; do read n <$t/comm; case \"$n\" in 'Profile Saver') grep ^voluntary $t/status;; "
            "'Jit thread pool') read l <$t/stat; echo \"jit $l\";; esac; done",
            source->identity.pid);
    JtStat stat;
    if (!output)
        return false;
    if (!stat_in(field(output, "stat "), &stat) || stat.state == 'Z' ||
        (device->started > 0 && stat.started != device->started))
        return jt_fail(error, JT_ERROR_GONE, "process %d of %s has ended", source->identity.pid, device->package);
    device->started = stat.started;
    device->art.uptime = jt_leading_number(field(output, "up ")) - stat.started;
    device->art.rss = jt_leading_number(field(output, "VmRSS:")) * 1024;
    device->art.jit_cpu = NAN;
    for (const char *jit = field(output, "jit "); stat_in(jit, &stat); jit = field(jit, "jit "))
        device->art.jit_cpu = fmax(device->art.jit_cpu, 0) + stat.cpu;
    device->art.saver_waits = jt_leading_number(field(output, "voluntary_ctxt_switches:"));
    return true;
}

static void free_device(JtSource *source)
{
    Device *device = (Device *)source;
    jt_shell_free(device->shell);
    jt_art_reader_clear(&device->reader);
    g_free(device->package);
    g_free(device);
}

static const JtSourceOps ops = {.runtime = JT_ART, .refresh = refresh, .free = free_device};

static bool identify(Device *device, GError **error)
{
    JtIdentity *identity = &device->art.source.identity;
    g_autofree char *output =
        run(device, error,
            "echo; echo \"pid $(pidof %s)\"; echo \"release $(getprop ro.build.version.release)\"; "
            "echo \"boot $(cat /proc/sys/kernel/random/boot_id)\"",
            device->package);
    double pid = jt_leading_number(field(output, "pid "));
    if (!output)
        return false;
    if (!(pid >= 1 && pid < G_MAXINT))
        return jt_fail(error, JT_ERROR_NOT_FOUND,
                       "%s is not running on the device; start the app, or check its package name", device->package);
    identity->pid = (int)pid;
    if (!refresh(&device->art.source, error))
        return false;
    const char *release = field(output, "release ");
    g_autofree char *unique = g_strdup_printf("%s %.2f", output, device->started);
    identity->id = jt_identity_digest(unique);
    identity->name = g_strdup(device->package);
    identity->runtime = g_strdup(JT_ART);
    identity->version = release && g_ascii_isalnum(*release) ? g_strndup(release, strcspn(release, "\r\n")) : NULL;
    return true;
}

JtSource *jt_adb_open(const char *name, const JtPolicy *policy, GError **error)
{
    const char *slash = strrchr(name, '/');
    const char *package = slash ? slash + 1 : name;
    g_autofree char *serial = slash ? g_strndup(name, slash - name) : NULL;
    /* The package goes into shell commands, so it may hold nothing that a shell reads. */
    if (!g_regex_match_simple("^[A-Za-z][A-Za-z0-9_.:]{0,254}$", package, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
        (serial && !g_ascii_isalnum(*serial)))
        return jt_fail_null(error, JT_ERROR_USAGE,
                            "'adb:%s' is not adb:PACKAGE or adb:SERIAL/PACKAGE, such as adb:com.acme.shop", name);
    Device *device = g_new0(Device, 1);
    g_autoptr(JtSource) source = &device->art.source;
    source->ops = &ops;
    source->identity.host = g_strdup(serial);
    device->art.on_device = true;
    device->shell = jt_shell_new(serial);
    device->timeout = policy->timeout;
    device->package = g_strdup(package);
    return identify(device, error) ? g_steal_pointer(&source) : NULL;
}

typedef struct {
    const char *description;
    char *trigger; /* NULL where reading is what takes the dump */
    char *read;
} Route;

static void clear_route(Route *route)
{
    g_free(route->trigger);
    g_free(route->read);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Route, clear_route)

static bool choose_route(Device *device, Route *route, GError **error)
{
    int pid = device->art.source.identity.pid;
    g_autofree char *app = g_strndup(device->package, strcspn(device->package, ":"));
    g_autofree char *output = run(device, error,
                                  "echo; echo \"uid $(id -u)\"; echo \"api $(getprop ro.build.version.sdk)\"; "
                                  "run-as %s true && echo debuggable; grep -l 'Signal Catcher' /proc/%d/task/*/comm",
                                  app, pid);
    if (!output)
        return false;
    /* SIGQUIT kills a process that is not ART's. */
    if (!field(output, "/proc/"))
        return jt_fail(error, JT_ERROR_REFUSED,
                       "%s has no Signal Catcher thread, so it is no ART process, or is still starting",
                       device->package);
    bool root = jt_leading_number(field(output, "uid ")) == 0;
    if (root && jt_leading_number(field(output, "api ")) >= FIRST_DEBUGGERD_API)
        *route = (Route){"debuggerd", NULL, g_strdup_printf("debuggerd -j %d", pid)};
    else if (root)
        *route = (Route){"SIGQUIT as root", g_strdup_printf("kill -3 %d", pid),
                         g_strdup("cat /data/anr/\"$(ls -t /data/anr | head -n 1)\"")};
    else if (field(output, "debuggable"))
        *route = (Route){"SIGQUIT through run-as", g_strdup_printf("run-as %s kill -3 %d", app, pid),
                         g_strdup("dumpsys activity lastanr-traces")};
    else
        return jt_fail(
            error, JT_ERROR_REFUSED,
            "the device is not rooted and %s is not debuggable, which leaves a bugreport. It takes minutes and "
            "pauses every app: run `adb bugreport report.zip`, then `jittop report.zip`",
            app);
    return true;
}

static bool offer_line(const JtLine *line, void *reader)
{
    return jt_art_read_line(reader, line);
}

/* Reads what the route gives, and returns the time of the app's latest whole dump: 0 if none, NAN on failure. */
static double read_dumps(Device *device, const Route *route, GError **error)
{
    g_autofree char *output = run(device, error, "%s", route->read);
    if (!output)
        return NAN;
    g_autoptr(JtTail) lines = jt_tail_new(-1, NULL, NULL);
    jt_tail_feed(lines, output, strlen(output), offer_line, &device->reader);
    const JtArtProcess *process = jt_art_reader_find(&device->reader, device->art.source.identity.pid, device->package);
    const JtArtDump *latest = process ? jt_art_latest_dump(process) : NULL;
    device->art.process = process;
    return latest && latest->ended ? fmax(latest->time, 0) : 0;
}

/* The trace that a device hands over may be an old one, or another app's, so only a newer one of this pid counts. */
static bool take_dump(Device *device, const Route *route, GError **error)
{
    double before = route->trigger ? read_dumps(device, route, error) : 0;
    g_autofree char *complaint = route->trigger && !isnan(before) ? run(device, error, "%s", route->trigger) : NULL;
    if (route->trigger && !complaint)
        return false;
    JtDeadline deadline = jt_deadline(DUMP_TIMEOUTS * device->timeout, NULL);
    for (;; g_usleep(DUMP_POLL_US)) {
        double latest = read_dumps(device, route, error);
        if (isnan(latest) || latest > before)
            return !isnan(latest);
        if (!route->trigger || jt_deadline_passed(&deadline))
            return jt_fail(
                error, JT_ERROR_TIMEOUT, "%s gave no new dump of the app%s%.200s; `adb bugreport` is the sure way",
                route->description, complaint && *g_strstrip(complaint) ? ": " : "", complaint ? complaint : "");
    }
}

bool jt_adb_dump(JtArtSource *source, JtRequestMode mode, JtOutcome *outcome, GError **error)
{
    Device *device = (Device *)source;
    g_auto(Route) route = {0};
    if (!choose_route(device, &route, error))
        return false;
    outcome->summary = g_strdup_printf("take a dump, by %s", route.description);
    jt_outcome_note(outcome, "The app pauses for about 0.1 s, and a crash reporter in it may take that for an ANR.");
    jt_outcome_note(outcome, route.trigger ? "It takes one of the device's 64 trace slots, and may add a wake-up."
                                           : "A frozen app is thawed and stays so, and the dump may add a wake-up.");
    return mode == JT_DRY_RUN || take_dump(device, &route, error);
}
