/* GLib aborts when it gets no memory, at times without a word to any handler, and jt_out_of_memory does the same for
 * other libraries. errno tells such an abort from any other. */
#include "tui/process/memory.h"

#include "core/model/allocation.h"

#include <dlfcn.h>
#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

static sqlite3_mem_methods sqlite_own;

void jt_memory_exit_if_exhausted(int signal_number)
{
    static const char message[] = "jittop: out of memory; raise the limit (ulimit -v, ulimit -d), or give jittop a "
                                  "smaller file or fewer targets\n";
    if (signal_number != SIGABRT || errno != ENOMEM)
        return;
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(EXIT_FAILURE);
}

static void on_abort(int signal_number)
{
    jt_memory_exit_if_exhausted(signal_number);
    raise(signal_number);
}

/* A thread that gets no stack ends here too. */
static void on_fatal_message(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (errno == ENOMEM)
        jt_out_of_memory();
    g_log_default_handler(domain, level, message, data);
}

/* When GLib 2.74 has no memory to format a message, it formats one about that, and so on until its stack overflows.
 * This takes the place of the C library's function that it formats with. */
int watched_vasprintf(char **text, int flag, const char *format, va_list arguments) __asm__("__vasprintf_chk");

int watched_vasprintf(char **text, int flag, const char *format, va_list arguments)
{
    static void *_Atomic found;
    if (!found)
        found = dlsym(RTLD_NEXT, "__vasprintf_chk");
    int (*of_libc)(char **, int, const char *, va_list) = found;
    int length = of_libc(text, flag, format, arguments);
    if (length < 0 && errno == ENOMEM)
        jt_out_of_memory();
    return length;
}

static void *allocate_for_jansson(size_t size)
{
    return jt_allocated(malloc(size));
}

static void *allocate_for_sqlite(int size)
{
    return jt_allocated(sqlite_own.xMalloc(size));
}

static void *reallocate_for_sqlite(void *memory, int size)
{
    return jt_allocated(sqlite_own.xRealloc(memory, size));
}

static void watch_sqlite(void)
{
    if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_own) != SQLITE_OK)
        return;
    sqlite3_mem_methods watched = sqlite_own;
    watched.xMalloc = allocate_for_sqlite;
    watched.xRealloc = reallocate_for_sqlite;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &watched);
}

void jt_memory_watch(void)
{
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = SA_RESETHAND | SA_NODEFER}, NULL);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_message, NULL);
    json_set_alloc_funcs(allocate_for_jansson, free);
    watch_sqlite();
}
