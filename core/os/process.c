#include "core/os/process.h"

#include "core/model/text.h"
#include "core/os/capabilities.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#define DEEPEST_NAMESPACE 32
#define DEEPEST_FAMILY 256

/* Fields of `stat`, numbered as in proc(5). */
enum {
    STATE = 3,
    PARENT = 4,
    MINOR_FAULTS = 10,
    USER_TIME = 14,
    SYSTEM_TIME = 15,
    THREADS = 20,
    START_TIME = 22,
    RSS = 24
};

bool jt_stat_parse(const char *text, JtStat *stat)
{
    /* The name may itself hold parentheses and blanks. */
    const char *open = strchr(text, '(');
    const char *close = strrchr(text, ')');
    if (!open || !close || close < open || close[1] != ' ' || !close[2])
        return false;
    guint64 fields[RSS + 1] = {0};
    const char *at = close + 2;
    for (int field = STATE + 1; field <= RSS; field++) {
        at = strchr(at, ' ');
        if (!at)
            return false;
        fields[field] = strtoull(++at, NULL, 10);
    }
    double tick = (double)sysconf(_SC_CLK_TCK);
    *stat = (JtStat){
        .state = close[2],
        .parent = (pid_t)fields[PARENT],
        .threads = (int)fields[THREADS],
        .minor_faults = fields[MINOR_FAULTS],
        .cpu = (double)(fields[USER_TIME] + fields[SYSTEM_TIME]) / tick,
        .started = (double)fields[START_TIME] / tick,
        .rss = (double)fields[RSS] * getpagesize(),
    };
    g_strlcpy(stat->name, open + 1, MIN(sizeof stat->name, (size_t)(close - open)));
    return true;
}

/* The number at `index` on the line of `key`, or the line's last if it is shorter. */
static guint64 status_field(const char *text, const char *key, int index, int base)
{
    const char *at = jt_after(text, key);
    guint64 value = 0;
    for (int i = 0; at && i <= index && *at == '\t'; i++) {
        char *end = NULL;
        value = strtoull(at, &end, base);
        at = end;
    }
    return value;
}

bool jt_status_parse(const char *text, JtStatus *status)
{
    *status = (JtStatus){
        .leader = (pid_t)status_field(text, "\nTgid:", 0, 10),
        .inner_pid = (pid_t)status_field(text, "\nNSpid:", DEEPEST_NAMESPACE, 10),
        .uid = (uid_t)status_field(text, "\nUid:", 1, 10),
        .gid = (gid_t)status_field(text, "\nGid:", 1, 10),
        .capabilities = status_field(text, "\nCapPrm:", 0, 16),
        .shows_signals = strstr(text, "\nSigCgt:") != NULL,
        .caught = status_field(text, "\nSigCgt:", 0, 16),
        .ignored = status_field(text, "\nSigIgn:", 0, 16),
        .pending = status_field(text, "\nShdPnd:", 0, 16),
        .swapped = (double)status_field(text, "\nVmSwap:", 0, 10) * 1024,
    };
    if (!status->inner_pid)
        status->inner_pid = status->leader;
    return status->leader > 0;
}

bool jt_stat_read(int directory, const char *path, JtStat *stat)
{
    char text[1024];
    g_auto(JtFd) fd = openat(directory, path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof text - 1);
    text[MAX(length, 0)] = '\0';
    return jt_stat_parse(text, stat);
}

bool jt_stat_of_pid(pid_t pid, JtStat *stat)
{
    char path[32];
    g_snprintf(path, sizeof path, "/proc/%d/stat", pid);
    return jt_stat_read(AT_FDCWD, path, stat);
}

bool jt_pid_descends_from(pid_t pid, pid_t ancestor)
{
    JtStat stat;
    for (int depth = 0; pid != ancestor && depth < DEEPEST_FAMILY && jt_stat_of_pid(pid, &stat); depth++)
        pid = stat.parent;
    return pid == ancestor;
}

JtProcess *jt_process_open(pid_t pid, GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/%d", pid);
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0 && errno == ENOENT)
        return jt_fail_null(error, JT_ERROR_NOT_FOUND, "there is no process %d; `jittop list` shows what is running",
                            pid);
    if (directory < 0)
        return jt_fail_null(error, jt_error_from_errno(errno), "cannot read %s: %s", path, g_strerror(errno));
    g_autoptr(JtProcess) process = g_new0(JtProcess, 1);
    process->pid = pid;
    process->directory = directory;
    process->tmp = -1;
    if (!jt_process_refresh(process, error) || !jt_process_refresh_status(process, error))
        return NULL;
    if (process->status.leader != pid)
        return jt_fail_null(error, JT_ERROR_NOT_FOUND, "%d is a thread; its process is %d", pid,
                            process->status.leader);
    return g_steal_pointer(&process);
}

void jt_process_free(JtProcess *process)
{
    close(process->directory);
    jt_close(&process->tmp);
    g_free(process->tmp_path);
    g_free(process);
}

void jt_process_move_tmp(JtProcess *process, int folder, const char *path)
{
    jt_close(&process->tmp);
    process->tmp = folder;
    jt_set_text(&process->tmp_path, path);
}

static bool fail_gone(const JtProcess *process, GError **error)
{
    return jt_fail(error, JT_ERROR_GONE, "process %d has ended", process->pid);
}

/* Running out of descriptors must not pass for the end of the process. */
static bool fail_to_read(const JtProcess *process, GError **error)
{
    if (errno == ENOENT || errno == ESRCH)
        return fail_gone(process, error);
    return jt_fail(error, jt_error_from_errno(errno), "cannot read /proc/%d: %s", process->pid, g_strerror(errno));
}

bool jt_process_refresh(JtProcess *process, GError **error)
{
    JtStat stat;
    if (!jt_stat_read(process->directory, "stat", &stat))
        return fail_to_read(process, error);
    /* A dying process gives up its memory before it turns into a zombie. */
    if (stat.state == 'Z' || stat.state == 'X' || (stat.rss == 0 && process->stat.rss > 0))
        return fail_gone(process, error);
    process->stat = stat;
    return true;
}

bool jt_process_refresh_status(JtProcess *process, GError **error)
{
    g_autofree char *text = jt_read_at(process->directory, "status", NULL);
    if (!text)
        return fail_to_read(process, error);
    return jt_status_parse(text, &process->status) || fail_gone(process, error);
}

bool jt_process_signal(JtProcess *process, int number, GError **error)
{
    long result = syscall(SYS_pidfd_send_signal, process->directory, number, NULL, 0);
    if (result < 0 && errno == ENOSYS) { /* Linux before 5.1 */
        if (!jt_process_refresh(process, error))
            return false;
        result = kill(process->pid, number);
    }
    return result == 0 || jt_fail(error, jt_error_from_errno(errno), "cannot signal process %d: %s", process->pid,
                                  jt_cause_needing(errno, CAP_KILL));
}

bool jt_process_counts_faults(const JtProcess *process)
{
    return process->stat.minor_faults > 0;
}

static GStrv read_strings(int directory, const char *file)
{
    size_t length = 0;
    g_autofree char *text = jt_read_at(directory, file, &length);
    if (!text)
        return NULL;
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    for (const char *at = text; at < text + length; at += strlen(at) + 1)
        g_strv_builder_add(strings, at);
    return g_strv_builder_end(strings);
}

GStrv jt_process_strings(const JtProcess *process, const char *file)
{
    return read_strings(process->directory, file);
}

char *jt_pid_variable(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/environ", pid);
    g_auto(GStrv) environment = read_strings(AT_FDCWD, path);
    return g_strdup(g_environ_getenv(environment, name));
}

/* The entries of a directory that are numbers, of pid_t. */
static GArray *list_ids(int directory, const char *path)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    int fd = openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *entries = fd < 0 ? NULL : fdopendir(fd);
    if (!entries)
        return ids;
    for (const struct dirent *entry = NULL; (entry = readdir(entries));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0)
            g_array_append_val(ids, id);
    }
    closedir(entries);
    return ids;
}

GArray *jt_process_ids(void)
{
    return list_ids(AT_FDCWD, "/proc");
}

GArray *jt_process_threads(const JtProcess *process)
{
    return list_ids(process->directory, "task");
}

bool jt_process_thread_stat(const JtProcess *process, pid_t thread, JtStat *stat)
{
    char path[32];
    g_snprintf(path, sizeof path, "task/%d/stat", thread);
    return jt_stat_read(process->directory, path, stat);
}

pid_t jt_process_inner_thread_id(const JtProcess *process, pid_t thread)
{
    g_autofree char *path = g_strdup_printf("task/%d/status", thread);
    g_autofree char *text = jt_read_at(process->directory, path, NULL);
    if (!text)
        return 0;
    pid_t inner = (pid_t)status_field(text, "\nNSpid:", DEEPEST_NAMESPACE, 10);
    return inner ? inner : thread;
}

bool jt_process_find_thread(const JtProcess *process, const char *name, JtStat *stat)
{
    g_autoptr(GArray) threads = jt_process_threads(process);
    for (guint i = 0; i < threads->len; i++)
        if (jt_process_thread_stat(process, g_array_index(threads, pid_t, i), stat) &&
            strncmp(stat->name, name, sizeof stat->name - 1) == 0)
            return true;
    return false;
}

char *jt_process_link(const JtProcess *process, const char *link)
{
    char path[PATH_MAX];
    ssize_t length = readlinkat(process->directory, link, path, sizeof path);
    return length > 0 ? g_strndup(path, length) : NULL;
}

GArray *jt_process_descriptors(const JtProcess *process, const char *pattern)
{
    GArray *descriptors = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GDir) entries = jt_list_at(process->directory, "fd");
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *entry = g_strconcat("fd/", name, NULL);
        g_autofree char *path = jt_process_link(process, entry);
        int descriptor = (int)strtol(name, NULL, 10);
        if (path && g_pattern_match_simple(pattern, path))
            g_array_append_val(descriptors, descriptor);
    }
    return descriptors;
}

char *jt_process_user(const JtProcess *process)
{
    char buffer[4096];
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(process->status.uid, &entry, buffer, sizeof buffer, &found);
    return found ? g_strdup(found->pw_name) : g_strdup_printf("%u", process->status.uid);
}

double jt_seconds_since_boot(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double jt_process_age(const JtProcess *process)
{
    return jt_seconds_since_boot() - process->stat.started;
}

gint64 jt_process_start_time(const JtProcess *process)
{
    /* Rounded to the kernel's own 10 ms, so that two runs of jittop print the same. */
    const gint64 tick = 10000;
    gint64 age = (gint64)(jt_process_age(process) * G_USEC_PER_SEC);
    return (g_get_real_time() - age) / tick * tick;
}

char *jt_process_unique(const JtProcess *process)
{
    g_autofree char *boot = jt_read_at(AT_FDCWD, "/proc/sys/kernel/random/boot_id", NULL);
    return g_strdup_printf("%s %s %d %.2f", g_get_host_name(), boot ? boot : "", process->pid, process->stat.started);
}
