#include "core/os/sidecar.h"

#include "core/leave/leave.h"
#include "core/os/denial.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static void close_inherited(void)
{
    g_autoptr(GDir) open_ones = g_dir_open("/proc/self/fd", 0, NULL);
    g_autoptr(GArray) inherited = g_array_new(FALSE, FALSE, sizeof(int));
    for (const char *name = NULL; open_ones && (name = g_dir_read_name(open_ones));) {
        int fd = (int)strtol(name, NULL, 10);
        if (fd > STDERR_FILENO && !(fcntl(fd, F_GETFD) & FD_CLOEXEC)) /* all of jittop's own have that flag */
            g_array_append_val(inherited, fd);
    }
    for (guint i = 0; i < inherited->len; i++)
        close(g_array_index(inherited, int, i));
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    if (nothing > STDERR_FILENO)
        close(nothing);
}

/* Returns only in the sidecar. Its pid, or a negative errno, goes to `report`. */
static void fork_again(int report)
{
    setsid();
    pid_t sidecar = fork();
    if (sidecar == 0)
        return;
    pid_t result = sidecar < 0 ? -errno : sidecar;
    _exit(write(report, &result, sizeof result) == sizeof result ? 0 : 1);
}

static pid_t fail_to_fork(int number, GError **error)
{
    g_set_error(error, JT_ERROR, JT_ERROR_FAILED, "cannot start a process: %s", g_strerror(number));
    return -1;
}

pid_t jt_sidecar_fork(GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail_to_fork(errno, error);
    g_auto(JtFd) reading = ends[0];
    g_auto(JtFd) writing = ends[1];
    pid_t between = fork();
    if (between < 0)
        return fail_to_fork(errno, error);
    if (between == 0) {
        fork_again(writing);
        close_inherited();
        return 0;
    }
    jt_close(&writing);
    pid_t result = 0;
    bool has_reported = read(reading, &result, sizeof result) == sizeof result;
    waitpid(between, NULL, 0);
    if (!has_reported)
        return fail_to_fork(ECHILD, error);
    return result < 0 ? fail_to_fork(-result, error) : result;
}

/* It lies beside the program in a build, and under the prefix once installed. NULL if LD_PRELOAD cannot name it. */
static char *find_library(void)
{
    static const char *const places[] = {".", "../" JT_LEAVE_FOLDER};
    g_autofree char *own = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(own ? own : "/");
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *relative = g_build_filename(places[i], JT_LEAVE_LIBRARY, NULL);
        g_autofree char *path = g_canonicalize_filename(relative, folder);
        if (access(path, R_OK) == 0 && !strpbrk(path, " :"))
            return g_steal_pointer(&path);
    }
    return NULL;
}

void jt_sidecar_let_trace(pid_t sidecar, const char *program)
{
    prctl(PR_SET_PTRACER, (unsigned long)sidecar, 0, 0, 0);
    g_autofree char *pid = g_strdup_printf("%d", sidecar);
    g_setenv(JT_LEAVE_VARIABLE, pid, TRUE);
    g_autofree char *name = g_path_get_basename(program);
    if (g_str_equal(name, "java") || !jt_needs_leave_to_trace())
        return;
    g_autofree char *library = find_library();
    if (!library)
        return;
    g_autofree char *preloaded = g_strjoin(":", library, g_getenv("LD_PRELOAD"), NULL);
    g_setenv("LD_PRELOAD", preloaded, TRUE);
}
