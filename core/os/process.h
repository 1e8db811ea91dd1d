/* A local process, through /proc. It is held by its /proc directory, which belongs to that process alone:
 * once it has ended, nothing reaches another process that gets the same pid. */
#pragma once

#include "core/os/io.h"

#include <sys/types.h>

/* A process's or a thread's `stat` file. */
typedef struct {
    char name[16];
    char state;
    pid_t parent;
    int threads;
    guint64 minor_faults;
    double cpu;     /* seconds */
    double started; /* seconds after boot */
    double rss;     /* bytes */
} JtStat;

/* What its `status` file adds. Signal n is bit n - 1. */
typedef struct {
    pid_t leader;
    pid_t inner_pid; /* as the process sees itself */
    uid_t uid;       /* effective */
    gid_t gid;
    guint64 capabilities; /* permitted */
    bool shows_signals;   /* gVisor does not */
    guint64 caught, ignored, pending;
    double swapped; /* bytes */
} JtStatus;

typedef struct {
    pid_t pid;
    int directory;
    JtStat stat;     /* as of the last refresh */
    JtStatus status; /* as of opening, or of jt_process_refresh_status */
    char *tmp_path;  /* its temporary folder, where that is not /tmp; otherwise NULL */
    int tmp;         /* that folder, held open so that the process cannot put another in its place */
} JtProcess;

bool jt_stat_parse(const char *text, JtStat *stat);
bool jt_status_parse(const char *text, JtStatus *status);
bool jt_stat_read(int directory, const char *path, JtStat *stat);
bool jt_stat_of_pid(pid_t pid, JtStat *stat);

/* Of all processes, as pid_t. */
GArray *jt_process_ids(void);
/* Also true of the ancestor itself. */
bool jt_pid_descends_from(pid_t pid, pid_t ancestor);
/* The value that a variable of its environment had when its program started, or NULL. */
char *jt_pid_variable(pid_t pid, const char *name);

JtProcess *jt_process_open(pid_t pid, GError **error);
void jt_process_free(JtProcess *process);
/* Takes over `folder`. */
void jt_process_move_tmp(JtProcess *process, int folder, const char *path);

/* These fail with JT_ERROR_GONE once the process has ended. */
bool jt_process_refresh(JtProcess *process, GError **error);
bool jt_process_refresh_status(JtProcess *process, GError **error);
bool jt_process_signal(JtProcess *process, int number, GError **error);

/* No process runs without page faults, but gVisor reports none. */
bool jt_process_counts_faults(const JtProcess *process);

/* A file of NUL-separated strings, "cmdline" or "environ". NULL if it cannot be read. */
GStrv jt_process_strings(const JtProcess *process, const char *file);

/* The ids of its threads, of pid_t. */
GArray *jt_process_threads(const JtProcess *process);
bool jt_process_thread_stat(const JtProcess *process, pid_t thread, JtStat *stat);
/* A thread's id as its process sees it, or 0 if it has ended. */
pid_t jt_process_inner_thread_id(const JtProcess *process, pid_t thread);
/* The first thread with this name, which the kernel cuts to 15 characters. */
bool jt_process_find_thread(const JtProcess *process, const char *name, JtStat *stat);

/* The descriptors, of int, whose link in /proc/PID/fd matches a pattern with wildcards. */
GArray *jt_process_descriptors(const JtProcess *process, const char *pattern);
/* Where a link such as "cwd" or "fd/3" leads, as the process sees it. NULL if it cannot be read. */
char *jt_process_link(const JtProcess *process, const char *link);
/* Its user's name on this host, or the number. */
char *jt_process_user(const JtProcess *process);
/* In seconds. */
double jt_process_age(const JtProcess *process);
/* When it started, in microseconds since 1970. */
gint64 jt_process_start_time(const JtProcess *process);
/* Text that no other process on any host shares. */
char *jt_process_unique(const JtProcess *process);

double jt_seconds_since_boot(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtProcess, jt_process_free)
