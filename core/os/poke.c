#include "core/os/poke.h"

#include "core/model/text.h"
#include "core/os/urgency.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>

/* Most of this is for the thread to reach a CPU, which it must before it can be held. */
#define HOLDER_LIFE_NS 25000000
/* A thread that is on another CPU halts within this time. */
#define POLLING_US 100
/* Another jittop may be holding the same thread. */
#define MOST_TRIES 3
#define OTHER_HOLDER_US 2000

typedef enum { CUT_SHORT, UNEXPECTED, WRITTEN, CALL_FAILED } Result;

/* The holder fills it in, in memory that both share. */
typedef struct {
    Result result;
    int error_number;
} Report;

static long trace(int request, pid_t thread, JtAddress address, guint64 data)
{
    return ptrace(request, thread, GSIZE_TO_POINTER(address), GSIZE_TO_POINTER(data));
}

static bool is_as_expected(pid_t thread, const JtExpectedWord *expected)
{
    if (expected->size == 0)
        return true;
    errno = 0;
    long word = trace(PTRACE_PEEKDATA, thread, expected->address, 0);
    guint64 value = 0;
    memcpy(&value, &word, expected->size);
    return errno == 0 && value == expected->value;
}

static Result check_and_write(const JtPoke *poke)
{
    for (size_t i = 0; i < JT_MOST_EXPECTED_WORDS; i++)
        if (!is_as_expected(poke->thread, &poke->expected[i]))
            return UNEXPECTED;
    return trace(PTRACE_POKEDATA, poke->thread, poke->address, poke->value) == 0 ? WRITTEN : CALL_FAILED;
}

static bool limit_own_life(void)
{
    timer_t timer = NULL;
    struct sigevent kill_me = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec when = {.it_value.tv_nsec = HOLDER_LIFE_NS};
    return timer_create(CLOCK_MONOTONIC, &kill_me, &timer) == 0 && timer_settime(timer, 0, &when, NULL) == 0;
}

/* The thread may have stopped for a signal of its own. WNOWAIT leaves that with it, in case the holder is killed. */
static bool has_halted(pid_t thread, siginfo_t *stop, int options)
{
    return waitid(P_PID, (id_t)thread, stop, WSTOPPED | WEXITED | WNOWAIT | __WALL | options) == 0 && stop->si_pid != 0;
}

/* It polls before it sleeps: on a busy host, a holder that slept may wait for a CPU while the thread is held. */
static bool hold(pid_t thread, siginfo_t *stop)
{
    if (trace(PTRACE_SEIZE, thread, 0, 0) != 0 || trace(PTRACE_INTERRUPT, thread, 0, 0) != 0)
        return false;
    gint64 last_poll = g_get_monotonic_time() + POLLING_US;
    while (g_get_monotonic_time() < last_poll)
        if (has_halted(thread, stop, WNOHANG))
            return true;
    return has_halted(thread, stop, 0);
}

/* It is forked from a process with threads, so it makes system calls only. */
static G_GNUC_NORETURN void run_holder(const JtPoke *poke, Report *report)
{
    jt_urgency_raise(JT_REAL_TIME);
    setpgid(0, 0);
    siginfo_t stop = {0};
    if (!limit_own_life() || !hold(poke->thread, &stop)) {
        *report = (Report){.result = CALL_FAILED, .error_number = errno};
        _exit(0);
    }
    report->result = stop.si_code == CLD_TRAPPED ? check_and_write(poke) : UNEXPECTED;
    report->error_number = errno;
    bool has_own_signal = stop.si_status < NSIG; /* any other stop has a ptrace event in its second byte */
    trace(PTRACE_DETACH, poke->thread, 0, has_own_signal ? stop.si_status : 0);
    _exit(0);
}

static Report run_and_await_holder(const JtPoke *poke)
{
    Report *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return (Report){.result = CALL_FAILED, .error_number = errno};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t holder = fork();
    if (holder == 0)
        run_holder(poke, shared);
    if (holder < 0)
        *shared = (Report){.result = CALL_FAILED, .error_number = errno};
    else
        waitpid(holder, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    Report report = *shared;
    munmap(shared, sizeof *shared);
    return report;
}

static pid_t tracer_of(const JtProcess *process, pid_t thread)
{
    g_autofree char *path = g_strdup_printf("task/%d/status", thread);
    g_autofree char *status = jt_read_at(process->directory, path, NULL);
    const char *tracer = jt_after(status, "\nTracerPid:");
    return tracer ? (pid_t)strtol(tracer, NULL, 10) : 0;
}

static bool explain_refusal(const JtProcess *process, pid_t thread, GError **error)
{
    pid_t tracer = tracer_of(process, thread);
    if (tracer)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "process %d is tracing its thread, which can have only one tracer; detach that debugger",
                       tracer);
    g_autoptr(JtMemory) memory = jt_memory_open(process, error);
    return memory && jt_fail(error, JT_ERROR_PERMISSION,
                             "the kernel lets jittop read the process but not call ptrace, as a seccomp filter or "
                             "Yama can; allow that call, as `docker run --cap-add SYS_PTRACE` does, or run as root");
}

bool jt_poke(const JtProcess *process, const JtPoke *poke, GError **error)
{
    JtStat stat;
    if (!jt_process_thread_stat(process, poke->thread, &stat))
        return jt_fail(error, JT_ERROR_TIMEOUT, "its thread has ended");
    Report report = run_and_await_holder(poke);
    for (int tries = 1; tries < MOST_TRIES && report.result == CALL_FAILED && report.error_number == EPERM; tries++) {
        g_usleep(OTHER_HOLDER_US);
        report = run_and_await_holder(poke);
    }
    if (report.result == WRITTEN)
        return true;
    if (report.result == CUT_SHORT)
        return jt_fail(error, JT_ERROR_TIMEOUT, "its thread could not be held in time");
    if (report.result == UNEXPECTED || report.error_number == ESRCH)
        return jt_fail(error, JT_ERROR_TIMEOUT, "its thread had moved on");
    if (report.error_number == EPERM || report.error_number == ENOSYS)
        return explain_refusal(process, poke->thread, error);
    return jt_fail(error, JT_ERROR_FAILED, "cannot hold its thread: %s", g_strerror(report.error_number));
}
