#include "tui/process/signals.h"

#include "core/os/io.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#define LOOK_US 100000
#define LOOKS_UNTIL_STUCK 10
/* Only makes a thread start its system call again. Nothing else sends it, and it is ignored by default. */
#define RESTART_SIGNAL SIGURG

static struct {
    sigset_t signals;
    int event;
} ending;

static void do_nothing(G_GNUC_UNUSED int number)
{
}

static void restart_system_calls(void)
{
    sigaction(RESTART_SIGNAL, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART}, NULL);
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
    if (!threads)
        return;
    for (const char *name = g_dir_read_name(threads); name; name = g_dir_read_name(threads))
        tgkill(getpid(), (pid_t)strtol(name, NULL, 10), RESTART_SIGNAL);
}

/* Puts a broken pipe in the output's place. A write that is waiting then starts again, and fails. */
static void give_up(int output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    close(ends[0]);
    dup2(ends[1], output);
    close(ends[1]);
    restart_system_calls();
}

/* It runs until the process ends. */
static G_GNUC_NORETURN void *await_ending(G_GNUC_UNUSED void *data)
{
    int number = 0;
    sigwait(&ending.signals, &number);
    eventfd_write(ending.event, 1);
    int blocked_looks[STDERR_FILENO + 1] = {0};
    for (;;) {
        g_usleep(LOOK_US);
        for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++) {
            bool blocked = poll(&(struct pollfd){output, POLLOUT, 0}, 1, 0) == 0;
            blocked_looks[output] = blocked ? blocked_looks[output] + 1 : 0;
            if (blocked_looks[output] == LOOKS_UNTIL_STUCK)
                give_up(output);
        }
    }
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

int jt_signals_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigemptyset(&ending.signals);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&ending.signals, numbers[i]);
    /* nohup has asked for that one to be ignored, and a blocked signal would arrive all the same. */
    if (is_ignored(SIGHUP))
        sigdelset(&ending.signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &ending.signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    ending.event = eventfd(0, EFD_CLOEXEC);
    g_thread_unref(g_thread_new("signals", await_ending, NULL));
    return fcntl(ending.event, F_DUPFD_CLOEXEC, 0);
}

int jt_signals_catch_others(const int *numbers)
{
    sigset_t caught;
    sigemptyset(&caught);
    for (; *numbers; numbers++)
        sigaddset(&caught, *numbers);
    pthread_sigmask(SIG_BLOCK, &caught, NULL);
    return signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC);
}
