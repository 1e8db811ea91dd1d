#include "plugins/guard/outlet_program.h"

#include "core/model/units.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define FIRST_PAUSE_US 1000
#define LONGEST_PAUSE_US 50000

typedef struct {
    char *name;
    char *path; /* absolute */
    double seconds;
} Program;

/* A file rather than a pipe, so that it does not matter whether the program reads it. -1 with errno set. */
static int make_input(const char *line)
{
    int fd = memfd_create("event", MFD_CLOEXEC);
    if (fd >= 0 && pwrite(fd, line, strlen(line), 0) < 0)
        jt_close(&fd);
    return fd;
}

/* In a session of its own, Ctrl-C does not reach it, and all that it starts can be killed with it. */
static void set_attributes(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
}

/* Returns 0 or an errno value. GLib's spawning would fork, which holds up the other threads, and fall back on a shell.
 */
static int spawn(const Program *program, const char *line, pid_t *pid)
{
    g_auto(JtFd) input = make_input(line);
    if (input < 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    set_attributes(&attributes);

    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), JT_EVENT_PROGRAM_VARIABLE, "1", TRUE);
    int number = posix_spawn(pid, program->path, &actions, &attributes, (char *[]){program->path, NULL}, environment);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return number;
}

/* False if it still runs at the deadline. Where SIGCHLD is ignored there is no status, and *status is left alone. */
static bool await_exit(pid_t pid, JtDeadline deadline, int *status)
{
    gulong pause = FIRST_PAUSE_US;
    while (waitpid(pid, status, WNOHANG) == 0) {
        if (jt_deadline_passed(&deadline))
            return false;
        g_usleep(pause);
        pause = MIN(2 * pause, LONGEST_PAUSE_US);
    }
    return true;
}

/* As the first process of a container, jittop inherits the program's children too. */
static void kill_group(pid_t leader)
{
    kill(-leader, SIGKILL);
    while (waitpid(-leader, NULL, 0) > 0 || errno == EINTR)
        continue;
}

static bool deliver(void *state, const char *line, const atomic_bool *abandoned, GError **error)
{
    const Program *program = state;
    pid_t pid = 0;
    int number = spawn(program, line, &pid);
    if (number == ENOEXEC)
        return jt_fail(error, JT_ERROR_FAILED, "it cannot be run; a script needs a first line such as #!/bin/sh");
    if (number)
        return jt_fail(error, jt_error_from_errno(number), "it cannot be run: %s", g_strerror(number));
    int status = 0;
    if (!await_exit(pid, jt_deadline(program->seconds, abandoned), &status)) {
        kill_group(pid);
        return jt_fail(error, JT_ERROR_TIMEOUT, "it was killed after %s", jt_format(JT_SECONDS, program->seconds).text);
    }
    if (WIFSIGNALED(status))
        return jt_fail(error, JT_ERROR_FAILED, "it was ended by signal %d", WTERMSIG(status));
    if (WEXITSTATUS(status) != 0)
        return jt_fail(error, JT_ERROR_FAILED, "it exited with status %d", WEXITSTATUS(status));
    return true;
}

static void free_program(void *state)
{
    Program *program = state;
    g_free(program->name);
    g_free(program->path);
    g_free(program);
}

static bool explain_absence(const char *program, GError **error)
{
    const char *reason = "there is no such program on PATH; for one in this folder, start with ./";
    if (strchr(program, ' ') && !g_file_test(program, G_FILE_TEST_EXISTS))
        reason = "it takes one program and no arguments, so put the command in a script";
    else if (strchr(program, '/') && g_file_test(program, G_FILE_TEST_EXISTS))
        reason = "it is not an executable file";
    else if (strchr(program, '/'))
        reason = "there is no such file";
    return jt_fail(error, JT_ERROR_NOT_FOUND, "--exec cannot run '%s': %s", program, reason);
}

bool jt_drain_to_program(const char *program, double seconds, JtDrain *drain, GError **error)
{
    char *path = g_find_program_in_path(program);
    if (!path)
        return explain_absence(program, error);
    Program *state = g_new(Program, 1);
    *state = (Program){.name = g_strconcat("the program ", program, NULL), .path = path, .seconds = seconds};
    *drain = (JtDrain){.name = state->name, .deliver = deliver, .free = free_program, .state = state};
    return true;
}
