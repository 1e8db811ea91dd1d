#include "core/runtime/hotspot/jvm/jvm.h"

#include "core/model/text.h"
#include "core/os/denial.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/jvm/jvm_tmp.h"
#include "core/runtime/hotspot/jvm/zgc_heap.h"
#include "core/runtime/hotspot/memory/agreement.h"
#include "core/runtime/java_launch.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>

/* By this age a JVM has mapped all that it will. */
#define STARTUP_SECONDS 10.0
/* For what takes a few reads of its memory. */
#define GLANCE_SECONDS 1.0
#define VERSION_COUNTER "java.property.java.version"
#define RELEASE_FILE_LIMIT 65536
#define PASSWD_FILE_LIMIT (4 << 20)

static void set_counter_error(JtJvm *jvm, JtErrorCode code, const char *message)
{
    g_clear_error(&jvm->counter_error);
    g_set_error_literal(&jvm->counter_error, JT_ERROR, code, message);
}

/* The folder is named for the user as the container knows it, so it is taken from the mapping. */
static void open_counter_file(JtJvm *jvm, const char *mapped)
{
    g_autofree char *pid = g_strdup_printf("%d", jvm->process->status.inner_pid);
    g_autofree char *removed = g_strconcat(pid, " (deleted)", NULL);
    g_autofree char *name = g_path_get_basename(mapped);
    if (!g_str_equal(name, pid) && !g_str_equal(name, removed))
        return; /* it maps another JVM's counters, as jstat does */
    g_autofree char *folder_path = g_path_get_dirname(mapped);
    g_autofree char *folder_name = g_path_get_basename(folder_path);
    jvm->tmp_is_known = jt_jvm_tmp_from_mapping(jvm->process, folder_path);
    g_auto(JtFd) tmp = jt_sandbox_tmp(jvm->process, NULL);
    g_auto(JtFd) folder = jt_sandbox_entry(jvm->process, tmp, folder_name, S_IFDIR);
    if (g_str_equal(name, pid))
        jvm->counter_file = jt_sandbox_reopen(jt_sandbox_entry(jvm->process, folder, pid, S_IFREG), O_RDONLY);
    if (jvm->counter_file < 0)
        set_counter_error(jvm, JT_ERROR_UNSUPPORTED, "its hsperfdata file was removed or replaced");
}

/* A user namespace gives the process another uid than the one that jittop sees. */
static double inner_uid(const JtProcess *process)
{
    g_autofree char *map = jt_read_at(process->directory, "uid_map", NULL);
    g_autofree char *own_map = jt_read_at(AT_FDCWD, "/proc/self/uid_map", NULL);
    return g_strcmp0(map, own_map) == 0 ? (double)process->status.uid : NAN;
}

static bool lacks_passwd_entry(const JtProcess *process)
{
    double uid = inner_uid(process);
    if (isnan(uid))
        return false;
    g_autofree char *users = jt_sandbox_read(process, "/etc/passwd", PASSWD_FILE_LIMIT);
    g_autofree char *entry = g_strdup_printf("^[^:\n]*:[^:\n]*:%.0f:", uid);
    return !users || !g_regex_match_simple(entry, users, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static const char *explain_no_counters(const JtJvm *jvm)
{
    if (!jvm->library)
        return "no hsperfdata yet: it has not loaded a JVM";
    g_autoptr(GPtrArray) options = jt_launch_options(jvm->process, NULL);
    if (options && jt_launch_flag_is_off(options, "UsePerfData"))
        return "no hsperfdata: it was launched with -XX:-UsePerfData";
    if (options && jt_launch_flag(options, "PerfDisableSharedMem"))
        return "no hsperfdata: it was launched with -XX:+PerfDisableSharedMem";
    if (lacks_passwd_entry(jvm->process))
        return "no hsperfdata: its uid has no entry in its /etc/passwd, and the JVM names that folder for its user";
    if (!options)
        return "no hsperfdata, and its launch options cannot be read to tell why";
    return "no hsperfdata, though no launch option turns it off: its /tmp may have been full or read-only at its start";
}

static void read_mappings(JtJvm *jvm)
{
    g_autofree char *maps = jt_read_at(jvm->process->directory, "maps", NULL);
    jvm->denied = !maps && jt_error_from_errno(errno) == JT_ERROR_PERMISSION;
    g_clear_error(&jvm->counter_error);
    if (jvm->denied) {
        jt_fail_denied(jvm->process, &jvm->counter_error);
        return;
    }
    for (char *cursor = maps, *line = NULL; (line = jt_next_line(&cursor));) {
        const char *path = strchr(line, '/');
        if (!path)
            continue;
        const char *file = strrchr(path, '/') + 1;
        if (!jvm->library && (g_str_equal(file, "libjvm.so") || g_str_equal(file, "libjvm.so (deleted)"))) {
            jvm->library = g_strdup(path);
            jvm->library_start = g_ascii_strtoull(line, NULL, 16);
        } else if (g_str_has_prefix(file, "libj9vm")) {
            jvm->openj9 = true;
        } else if (jvm->counter_file < 0 && strstr(path, "/hsperfdata_")) {
            open_counter_file(jvm, path);
        }
    }
    if (jvm->counter_file < 0 && !jvm->counter_error)
        set_counter_error(jvm, JT_ERROR_UNSUPPORTED, explain_no_counters(jvm));
}

static bool is_young(const JtJvm *jvm)
{
    return jt_process_age(jvm->process) < STARTUP_SECONDS;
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
    g_clear_pointer(&jvm->peeker, jt_peeker_free);
    g_clear_pointer(&jvm->vm, jt_vm_free);
    g_clear_error(&jvm->memory_error);
    g_free(jvm->library);
    g_free(jvm);
}

static bool open_memory(JtJvm *jvm, JtDeadline deadline, GError **error)
{
    if (jvm->denied)
        return jt_fail_denied(jvm->process, error);
    if (jvm->openj9)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "this is OpenJ9, and jittop knows only HotSpot's");
    if (!jvm->library)
        return jt_fail(error, JT_ERROR_TIMEOUT, "the JVM is still starting");
    JtMemory *memory = jt_memory_open(jvm->process, error);
    g_autoptr(JtVm) vm = memory ? jt_vm_open(memory, jvm->library_start, deadline, error) : NULL;
    if (!vm)
        return false;
    if (vm->java_heap.start == vm->java_heap.end) {
        g_autofree char *maps = jt_read_at(jvm->process->directory, "maps", NULL);
        vm->java_heap = jt_zgc_heap_find(maps);
    }
    g_autoptr(JtPeeker) peeker = jt_vm_new_peeker(vm);
    jt_peeker_begin(peeker, deadline);
    if (!jt_vm_check_agreement(vm, peeker, error))
        return false;
    jvm->vm = g_steal_pointer(&vm);
    jvm->peeker = g_steal_pointer(&peeker);
    return true;
}

void jt_jvm_allow_memory(JtJvm *jvm, bool allowed, JtDeadline deadline)
{
    bool is_worth_trying = !jvm->memory_error || jt_error_is(jvm->memory_error, JT_ERROR_TIMEOUT) || is_young(jvm);
    if (allowed && !jvm->vm && is_worth_trying) {
        g_clear_error(&jvm->memory_error);
        open_memory(jvm, deadline, &jvm->memory_error);
    }
    jvm->reads_memory = allowed && jvm->vm;
}

static JtPeeker *glance(const JtJvm *jvm)
{
    jt_peeker_begin(jvm->peeker, jt_deadline(GLANCE_SECONDS, NULL));
    return jvm->peeker;
}

double jt_jvm_flag(const JtJvm *jvm, const char *name)
{
    return jvm->reads_memory ? jt_vm_flag(jvm->vm, glance(jvm), name, JT_BOOL_FLAG) : NAN;
}

static JtPerfData *counters_from_memory(const JtJvm *jvm)
{
    size_t length = 0;
    char *copy = jt_vm_copy_counters(jvm->vm, glance(jvm), JT_PERFDATA_MAX_SIZE, &length);
    return copy ? jt_perfdata_new(copy, length, NULL) : NULL;
}

void jt_jvm_refresh_counters(JtJvm *jvm)
{
    if (jvm->counter_file < 0 && !jvm->denied && (!jvm->library || is_young(jvm)))
        read_mappings(jvm);
    g_clear_pointer(&jvm->counters, jt_perfdata_free);
    if (jvm->counter_file < 0) {
        jvm->counters = jvm->reads_memory ? counters_from_memory(jvm) : NULL;
        return;
    }
    g_clear_error(&jvm->counter_error);
    jvm->counters = jt_perfdata_read(jvm->counter_file, &jvm->counter_error);
}

void jt_jvm_refresh(JtJvm *jvm)
{
    jt_jvm_refresh_counters(jvm);
    jt_compiler_threads_refresh(jvm->compilers, jvm->process);
}

bool jt_jvm_has_all_counters(const JtJvm *jvm)
{
    return jt_perfdata_text(jvm->counters, VERSION_COUNTER) != NULL;
}

char *jt_jvm_name(const JtJvm *jvm)
{
    const char *command = jt_perfdata_text(jvm->counters, "sun.rt.javaCommand");
    g_autofree char *from_memory = NULL;
    if (!command && jvm->reads_memory)
        command = from_memory = jt_vm_command(jvm->vm, glance(jvm));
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
    const char *version = jt_perfdata_text(jvm->counters, VERSION_COUNTER);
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
