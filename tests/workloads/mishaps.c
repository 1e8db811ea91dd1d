/* Preloaded into jittop: makes mishaps happen at exact points, and shows each signal that it sends and each
 * time that it gives up on a locked database.
 *   DIE_AT=signal, directives or fsync   it is killed just after that
 *   FREEZE_PID=PID FREEZE_AT=TEXT        that JVM is stopped just before a request with that text is sent to it
 *   SHOW_REQUESTS=1                      each request to a JVM is copied to stderr
 *   SHOW_MEMORY=1                        each opening of a process's memory is told on stderr
 *   YAMA_FILE=PATH                       that is refused, and this file stands for Yama's setting
 *   YAMA_SETTING=PATH                    this file stands for Yama's setting, and nothing is refused
 *   DURING_HOLD=kill or suspend          as it writes to a held thread, jittop is killed, or suspended as by Ctrl-Z
 *   DURING_HOLD=stall                    the holder itself is stopped there
 *   SHOW_HOLDS=1                         the length and the end of each hold are told on stderr
 *   NO_PTRACE=1                          ptrace is refused
 *   NO_REAL_TIME=1                       real-time priority is refused
 *   NO_PERF=1                            perf_event_open is refused
 *   CLOCK_FILE=PATH                      its wall clock is an hour behind while that file exists */
#include <dlfcn.h>
#include <errno.h>
#include <linux/fcntl.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/sched/types.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

ssize_t send(int fd, const void *request, size_t length, int flags);
int openat64(int directory, const char *path, int flags, ...);
long ptrace(int request, pid_t thread, void *address, void *data);

static void die_at(const char *point)
{
    const char *wanted = getenv("DIE_AT");
    if (wanted && strcmp(wanted, point) == 0)
        raise(SIGKILL);
}

static bool asks_for_real_time(long number, long second_argument)
{
    const struct sched_attr *wanted = NULL;
    memcpy((void *)&wanted, &second_argument, sizeof second_argument);
    return number == SYS_sched_setattr && wanted->sched_policy == SCHED_FIFO;
}

long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if ((number == SYS_perf_event_open && getenv("NO_PERF")) ||
        (asks_for_real_time(number, words[1]) && getenv("NO_REAL_TIME"))) {
        errno = EPERM;
        return -1;
    }
    long (*real)(long, ...) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "syscall");
    long result = real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    if (number == SYS_pidfd_send_signal) {
        fputs("SIGNAL SENT\n", stderr);
        die_at("signal");
    }
    return result;
}

ssize_t send(int fd, const void *request, size_t length, int flags)
{
    const char *freezing = getenv("FREEZE_AT");
    const char *pid = getenv("FREEZE_PID");
    if (freezing && pid && memmem(request, length, freezing, strlen(freezing)))
        kill((pid_t)strtol(pid, NULL, 10), SIGSTOP);
    if (getenv("SHOW_REQUESTS"))
        fwrite(request, 1, length, stderr);
    ssize_t sent = syscall(SYS_sendto, fd, request, length, flags, NULL, 0);
    if (memmem(request, length, "directives_add", strlen("directives_add")))
        die_at("directives");
    return sent;
}

int openat64(int directory, const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int mode = va_arg(arguments, int);
    va_end(arguments);
    const char *yama = getenv("YAMA_FILE");
    bool is_memory = strcmp(path, "mem") == 0;
    if (is_memory && getenv("SHOW_MEMORY"))
        fputs((flags & O_ACCMODE) == O_RDONLY ? "MEMORY OPENED TO READ\n" : "MEMORY OPENED TO WRITE\n", stderr);
    if (is_memory && yama) {
        errno = EACCES;
        return -1;
    }
    const char *setting = yama ? yama : getenv("YAMA_SETTING");
    if (setting && strstr(path, "/yama/"))
        path = setting;
    return (int)syscall(SYS_openat, directory, path, flags, mode);
}

static void disturb_hold(const char *how)
{
    if (strcmp(how, "kill") == 0)
        kill(getppid(), SIGKILL);
    if (strcmp(how, "suspend") == 0)
        killpg(getpgid(getppid()), SIGSTOP);
    if (strcmp(how, "stall") == 0)
        raise(SIGSTOP);
}

static double microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* How long this thread has waited for a CPU so far. */
static double microseconds_queued(void)
{
    char text[128] = "";
    int fd = (int)syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY);
    bool is_read = read(fd, text, sizeof text - 1) > 0;
    close(fd);
    const char *second = is_read ? strchr(text, ' ') : NULL;
    return second ? strtod(second, NULL) / 1e3 : 0;
}

/* In microseconds. */
static struct {
    double queued_before;
    double began;
    double ended;
} hold;

/* A thread runs on until it notices the interrupt, and then wakes its holder. So the hold begins before the first read,
 * by as long as the holder has waited for a CPU. It ends with the call that lets go, not with that call's return: the
 * thread may take the holder's CPU at once. */
static void time_hold(int request)
{
    if (request == PTRACE_SEIZE)
        hold.queued_before = microseconds_queued();
    if (request == PTRACE_PEEKDATA && hold.began == 0) {
        double now = microseconds_now();
        hold.began = now - (microseconds_queued() - hold.queued_before);
    }
    if (request == PTRACE_DETACH)
        hold.ended = microseconds_now();
}

long ptrace(int request, pid_t thread, void *address, void *data)
{
    static long (*real)(int, ...);
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "ptrace");
    if (getenv("NO_PTRACE")) {
        errno = EPERM;
        return -1;
    }
    const char *mishap = getenv("DURING_HOLD");
    if (mishap && request == PTRACE_POKEDATA)
        disturb_hold(mishap);
    bool is_timed = getenv("SHOW_HOLDS") != NULL;
    if (is_timed)
        time_hold(request);
    long result = real(request, thread, address, data);
    if (is_timed && request == PTRACE_DETACH && hold.began != 0)
        fprintf(stderr, "HELD %.0f us UNTIL %.0f\n", hold.ended - hold.began, hold.ended);
    return result;
}

int fsync(int fd)
{
    die_at("fsync");
    return (int)syscall(SYS_fsync, fd);
}

int sqlite3_step(sqlite3_stmt *statement)
{
    int (*real)(sqlite3_stmt *) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "sqlite3_step");
    int result = real(statement);
    if (result == SQLITE_BUSY)
        fputs("DATABASE BUSY\n", stderr);
    return result;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    (void)zone;
    struct timespec exact;
    clock_gettime(CLOCK_REALTIME, &exact);
    const char *file = getenv("CLOCK_FILE");
    time_t step = file && access(file, F_OK) == 0 ? 3600 : 0;
    *now = (struct timeval){exact.tv_sec - step, exact.tv_nsec / 1000};
    return 0;
}
