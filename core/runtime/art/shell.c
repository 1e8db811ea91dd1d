#include "core/runtime/art/shell.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

struct JtShell {
    char *serial;
    GPid pid; /* 0 while it is not running */
    int fd;
};

JtShell *jt_shell_new(const char *serial)
{
    JtShell *shell = g_new(JtShell, 1);
    *shell = (JtShell){g_strdup(serial), 0, -1};
    return shell;
}

static void stop(JtShell *shell)
{
    jt_close(&shell->fd);
    if (shell->pid) {
        kill(shell->pid, SIGKILL);
        waitpid(shell->pid, NULL, 0);
    }
    shell->pid = 0;
}

void jt_shell_free(JtShell *shell)
{
    stop(shell);
    g_free(shell->serial);
    g_free(shell);
}

/* adb, and the server that it may start, get neither jittop's blocked signals nor its terminal. */
static void detach(G_GNUC_UNUSED void *data)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
}

static bool start(JtShell *shell, GError **error)
{
    const char *with_serial[] = {"adb", "-s", shell->serial, "shell", NULL};
    const char *without[] = {"adb", "shell", NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return jt_fail(error, JT_ERROR_FAILED, "cannot start adb: %s", g_strerror(errno));
    g_auto(JtFd) theirs = ends[1];
    shell->fd = ends[0];
    g_autoptr(GError) cause = NULL;
    if (g_spawn_async_with_fds(NULL, (char **)(shell->serial ? with_serial : without), NULL,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, detach, NULL, &shell->pid, theirs,
                               theirs, theirs, &cause))
        return true;
    stop(shell);
    return jt_fail(error, JT_ERROR_FAILED,
                   "cannot start adb (%s); install Android's platform tools, and put adb on the PATH", cause->message);
}

static GString *read_until(const JtShell *shell, const char *mark, const JtDeadline *deadline, GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    char buffer[32768];
    while (output->len <= JT_SHELL_MAX_OUTPUT) {
        if (!jt_wait_fd(shell->fd, POLLIN, deadline))
            return jt_fail_null(error, JT_ERROR_TIMEOUT,
                                "the device did not answer in time; check `adb devices`, or raise --timeout");
        ssize_t count = read(shell->fd, buffer, sizeof buffer);
        if (count <= 0)
            return jt_fail_null(error, JT_ERROR_FAILED, "adb ended: %.300s; check `adb devices`",
                                *g_strstrip(output->str) ? g_strdelimit(output->str, "\r\n", ' ')
                                                         : "the device went away");
        size_t from = output->len - MIN(output->len, strlen(mark));
        g_string_append_len(output, buffer, count);
        const char *end = memmem(output->str + from, output->len - from, mark, strlen(mark));
        if (end) {
            g_string_truncate(output, end - output->str);
            return g_steal_pointer(&output);
        }
    }
    return jt_fail_null(error, JT_ERROR_MALFORMED, "the device printed more than the limit of %d MiB",
                        JT_SHELL_MAX_OUTPUT >> 20);
}

char *jt_shell_run(JtShell *shell, const char *script, const JtDeadline *deadline, GError **error)
{
    if (!shell->pid && !start(shell, error))
        return NULL;
    /* The mark is sent in two halves, so that an echo of the line is not taken for it. */
    g_autofree char *random = g_uuid_string_random();
    g_autofree char *mark = g_strconcat("end-", random, NULL);
    g_autofree char *line = g_strdup_printf("{ %s; } </dev/null 2>&1; echo \"end-\"\"%s\"\n", script, random);
    send(shell->fd, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT); /* if adb has died, its last words follow */
    GString *output = read_until(shell, mark, deadline, error);
    if (!output)
        stop(shell);
    return output ? g_string_free(output, FALSE) : NULL;
}
