#include "core/source/jvm.h"

#include "core/model/text.h"
#include "core/source/launch.h"
#include "core/source/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>

/* By this age a JVM has mapped all that it will. */
#define STARTUP_SECONDS 10.0
#define RELEASE_FILE_LIMIT 65536

static void set_counter_error(JtJvm *jvm, JtErrorCode code, const char *message)
{
    g_clear_error(&jvm->counter_error);
    g_set_error_literal(&jvm->counter_error, JT_ERROR, code, message);
}

/* The directory is named for the user as the container knows it, so it is taken from the mapping. */
static void open_counter_file(JtJvm *jvm, const char *mapped)
{
    g_auto(GStrv) names = g_strsplit(mapped, "/", 2);
    g_auto(JtFd) tmp = jt_sandbox_tmp(jvm->process, NULL);
    g_auto(JtFd) directory = jt_sandbox_entry(jvm->process, tmp, names[0], S_IFDIR);
    g_autofree char *pid = g_strdup_printf("%d", jvm->process->status.inner_pid);
    if (g_strcmp0(names[1], pid) == 0)
        jvm->counter_file = jt_sandbox_reopen(jt_sandbox_entry(jvm->process, directory, pid, S_IFREG), O_RDONLY);
    else if (!names[1] || !g_str_has_prefix(names[1], pid) || names[1][strlen(pid)] != ' ')
        return; /* it maps another JVM's counters, as jstat does */
    if (jvm->counter_file < 0)
        set_counter_error(jvm, JT_ERROR_UNSUPPORTED, "its hsperfdata file was removed or replaced");
}

static void read_mappings(JtJvm *jvm)
{
    g_autofree char *maps = jt_read_at(jvm->process->directory, "maps", NULL);
    jvm->denied = !maps && jt_error_from_errno(errno) == JT_ERROR_PERMISSION;
    if (jvm->denied) {
        set_counter_error(jvm, JT_ERROR_PERMISSION, "no permission");
        return;
    }
    set_counter_error(jvm, JT_ERROR_UNSUPPORTED, "no hsperfdata (-XX:-UsePerfData or -XX:+PerfDisableSharedMem)");
    for (char *cursor = maps, *line = NULL; (line = jt_next_line(&cursor));) {
        const char *path = strchr(line, '/');
        if (!path)
            continue;
        const char *file = strrchr(path, '/') + 1;
        const char *counters = strstr(path, "/hsperfdata_");
        if (!jvm->library && (g_str_equal(file, "libjvm.so") || g_str_equal(file, "libjvm.so (deleted)")))
            jvm->library = g_strdup(path);
        else if (g_str_has_prefix(file, "libj9vm"))
            jvm->openj9 = true;
        else if (counters && jvm->counter_file < 0)
            open_counter_file(jvm, counters + 1);
    }
}

static bool is_young(const JtJvm *jvm)
{
    return jt_seconds_since_boot() - jvm->process->stat.started < STARTUP_SECONDS;
}

JtJvm *jt_jvm_open(JtProcess *process)
{
    JtJvm *jvm = g_new0(JtJvm, 1);
    jvm->process = process;
    jvm->counter_file = -1;
    jvm->compilers = jt_compiler_threads_new();
    read_mappings(jvm);
    JtStat thread;
    bool launcher = g_str_equal(process->stat.name, "java");
    /* Anyone may read the names of threads. */
    if (jvm->denied ? launcher || jt_process_find_thread(process, "VM Thread", &thread)
                    : jvm->library || (launcher && is_young(jvm)))
        return jvm;
    jt_jvm_free(jvm);
    return NULL;
}

void jt_jvm_free(JtJvm *jvm)
{
    g_clear_pointer(&jvm->counters, jt_perfdata_free);
    g_clear_error(&jvm->counter_error);
    jt_compiler_threads_free(jvm->compilers);
    jt_close(&jvm->counter_file);
    g_free(jvm->library);
    g_free(jvm);
}

void jt_jvm_refresh_counters(JtJvm *jvm)
{
    if (jvm->counter_file < 0 && !jvm->denied && (!jvm->library || is_young(jvm)))
        read_mappings(jvm);
    if (jvm->counter_file < 0)
        return;
    g_clear_pointer(&jvm->counters, jt_perfdata_free);
    g_clear_error(&jvm->counter_error);
    jvm->counters = jt_perfdata_read(jvm->counter_file, &jvm->counter_error);
}

void jt_jvm_refresh(JtJvm *jvm)
{
    jt_jvm_refresh_counters(jvm);
    jt_compiler_threads_refresh(jvm->compilers, jvm->process);
}

char *jt_jvm_name(const JtJvm *jvm)
{
    const char *command = jt_perfdata_text(jvm->counters, "sun.rt.javaCommand");
    g_auto(GStrv) arguments = NULL;
    if (command && *command) {
        g_autofree char *line = g_strconcat("java ", command, NULL);
        arguments = g_strsplit(line, " ", 4);
        if (strstr(arguments[1], "com.sun.tools.javac.launcher.")) /* `java Source.java` */
            arguments[1][0] = '-';
    } else if (g_str_equal(jvm->process->stat.name, "java")) {
        arguments = jt_process_strings(jvm->process, "cmdline");
    }
    char *name = arguments ? jt_launch_name(arguments) : NULL;
    return name ? name : g_strdup(jvm->process->stat.name);
}

char *jt_jvm_version(const JtJvm *jvm)
{
    const char *version = jt_perfdata_text(jvm->counters, "java.property.java.version");
    g_autofree char *release = NULL;
    const char *home_end = jvm->library ? g_strrstr(jvm->library, "/lib/") : NULL;
    if (!version && home_end) {
        g_autofree char *home = g_strndup(jvm->library, home_end - jvm->library);
        if (g_str_has_suffix(home, "/jre"))
            home[strlen(home) - strlen("/jre")] = '\0';
        g_autofree char *path = g_build_filename(home, "release", NULL);
        release = jt_sandbox_read(jvm->process, path, RELEASE_FILE_LIMIT);
        version = jt_after(release, "JAVA_VERSION=\"");
    }
    return version ? g_strndup(version, strcspn(version, "\"-\n")) : NULL;
}

int jt_java_release(const char *version)
{
    if (!version)
        return 0;
    long release = strtol(g_str_has_prefix(version, "1.") ? version + 2 : version, NULL, 10);
    return release > 0 && release < 1000 ? (int)release : 0;
}
