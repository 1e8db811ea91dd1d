#include "core/runtime/truffle/log_file.h"

#include "core/model/text.h"
#include "core/os/sandbox.h"
#include "core/runtime/java_launch.h"

#include <fcntl.h>

/* "log.file=x" of --log.file=x, -Dpolyglot.log.file=x and --vm.Dpolyglot.log.file=x. NULL for any other argument. */
static const char *polyglot_option(const char *argument)
{
    const char *option = g_str_has_prefix(argument, "--") ? argument + 2 : jt_after(argument, "Dpolyglot.");
    const char *through_vm = jt_after(option, "vm.Dpolyglot.");
    return through_vm ? through_vm : option;
}

char *jt_truffle_log_path(const JtProcess *process)
{
    g_autoptr(GPtrArray) arguments = jt_launch_options(process, NULL);
    const char *path = NULL;
    bool traces = false;
    for (guint i = 0; arguments && i < arguments->len; i++) {
        const char *option = polyglot_option(arguments->pdata[i]);
        if (!option)
            continue;
        if (g_str_has_prefix(option, "engine.TraceSplitting") || g_str_has_prefix(option, "engine.TraceCompilation"))
            traces = true;
        if (g_str_has_prefix(option, "log.file="))
            path = option + strlen("log.file=");
    }
    /* An embedder can ask for the traces in its code, and leave only the file to the command line. */
    if (path)
        return g_strdup(path);
    return traces ? g_strdup("") : NULL;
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
