#include "core/runtime/truffle/launch.h"

#include "core/model/text.h"
#include "core/os/sandbox.h"
#include "core/runtime/java_launch.h"
#include "core/runtime/jit_event.h"

#include <fcntl.h>

#define JAR_PREFIX "/truffle-api-"

/* "log.file=x" of --log.file=x, -Dpolyglot.log.file=x and --vm.Dpolyglot.log.file=x. NULL for any other argument. */
static const char *polyglot_option(const char *argument)
{
    const char *option = g_str_has_prefix(argument, "--") ? argument + 2 : jt_after(argument, "Dpolyglot.");
    const char *through_vm = jt_after(option, "vm.Dpolyglot.");
    return through_vm ? through_vm : option;
}

static void read_switch(const char *option, const char *name, bool *is_on)
{
    if (!g_str_has_prefix(option, name))
        return;
    const char *value = option + strlen(name);
    if (!*value || *value == '=')
        *is_on = !g_str_equal(value, "=false");
}

static void read_option(JtTruffleLaunch *launch, const char *option)
{
    read_switch(option, "engine.TraceCompilation", &launch->traces_compiles);
    read_switch(option, "engine.TraceCompilationDetails", &launch->traces_compiles);
    read_switch(option, "engine.TraceSplitting", &launch->traces_splits);
    if (g_str_has_prefix(option, "log.file="))
        jt_set_text(&launch->log_path, option + strlen("log.file="));
    if (g_str_has_prefix(option, "engine.MaximumCompilations=")) {
        const char *value = jt_after(option, "=");
        launch->cap = *value == '-' ? INFINITY : jt_leading_number(value);
    }
}

static bool is_launcher_program(const JtProcess *process)
{
    static const char *const programs[] = {
        "truffleruby", "ruby", "graalpy", "graalpython", "js", "node", "lli", "wasm", "RMain", "polyglot", NULL,
    };
    g_autofree char *path = jt_process_link(process, "exe");
    g_autofree char *name = g_path_get_basename(path ? path : process->stat.name);
    return g_strv_contains(programs, name);
}

static bool is_launcher_class(const char *argument)
{
    static const char *const endings[] = {".RubyLauncher", ".GraalPythonMain", ".JSLauncher", ".LLVMLauncher"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(argument, endings[i]))
            return true;
    return false;
}

static bool switches_jvmci_on(const char *argument)
{
    return strstr(argument, "+EnableJVMCI") || strstr(argument, "+UseJVMCICompiler") ||
           strstr(argument, "+UseGraalJIT");
}

JtTruffleLaunch jt_truffle_launch_read(const JtProcess *process)
{
    JtTruffleLaunch launch = {.cap = NAN, .is_embedded = !is_launcher_program(process)};
    g_autoptr(GPtrArray) arguments = jt_launch_options(process, NULL);
    for (guint i = 0; arguments && i < arguments->len; i++) {
        const char *argument = arguments->pdata[i];
        if (is_launcher_class(argument))
            launch.is_embedded = false;
        launch.allows_jvmci |= switches_jvmci_on(argument);
        const char *option = polyglot_option(argument);
        if (option)
            read_option(&launch, option);
    }
    if (!launch.log_path && (launch.traces_compiles || launch.traces_splits))
        launch.log_path = g_strdup("");
    return launch;
}

void jt_truffle_launch_clear(JtTruffleLaunch *launch)
{
    g_free(launch->log_path);
}

bool jt_truffle_is_loaded(const JtProcess *process)
{
    g_autofree char *maps = jt_read_at(process->directory, "maps", NULL);
    return maps && strstr(maps, "/libtruffleattach.so");
}

char *jt_truffle_find_version(const JtProcess *process)
{
    g_autoptr(GArray) jars = jt_process_descriptors(process, "*" JAR_PREFIX "*.jar");
    if (jars->len == 0)
        return NULL;
    g_autofree char *link = g_strdup_printf("fd/%d", g_array_index(jars, int, 0));
    g_autofree char *path = jt_process_link(process, link);
    const char *version = jt_after(path ? strrchr(path, '/') : NULL, JAR_PREFIX);
    if (!version)
        return NULL;
    size_t length = strspn(version, "0123456789.");
    while (length > 0 && version[length - 1] == '.')
        length--;
    return length > 0 ? g_strndup(version, length) : NULL;
}

/* The cap came in 24.2, and in 23.1.9. */
double jt_truffle_usual_cap(const char *version)
{
    const char *after_major = jt_after(version, ".");
    double major = jt_leading_number(version);
    double minor = jt_leading_number(after_major);
    double update = jt_leading_number(jt_after(after_major, "."));
    if (isnan(major) || isnan(minor))
        return NAN;
    major = floor(major);
    minor = floor(minor);
    bool is_capped = major > 24 || (major == 24 && minor >= 2) || (major == 23 && minor == 1 && update >= 9);
    return is_capped ? JT_GUEST_USUAL_CAP : INFINITY;
}

int jt_truffle_log_open(const JtProcess *process, const char *path)
{
    if (!*path)
        return jt_sandbox_open_descriptor(process, STDERR_FILENO);
    g_autofree char *whole = jt_sandbox_absolute(process, path);
    g_auto(JtFd) fd = jt_sandbox_reopen(jt_sandbox_resolve(process, whole), O_RDONLY);
    struct stat about;
    if (fd < 0 || fstat(fd, &about) < 0 || about.st_uid != process->status.uid)
        return -1;
    return g_steal_fd(&fd);
}
