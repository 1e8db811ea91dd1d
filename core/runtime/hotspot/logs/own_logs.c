#include "core/runtime/hotspot/logs/own_logs.h"

#include "core/model/text.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/jvm/compiler_threads.h"
#include "core/runtime/hotspot/logs/logcompilation.h"
#include "core/runtime/java_launch.h"

#include <fcntl.h>
#include <sys/stat.h>

#define MOST_LOGS 256

bool jt_recorder_runs(const JtProcess *process)
{
    JtStat thread;
    return jt_process_find_thread(process, JT_RECORDER_THREAD, &thread);
}

/* Listing a server's descriptors is slow, so the recorder's thread is looked for first. */
int jt_own_repository_open(const JtProcess *process, char **path)
{
    if (!jt_recorder_runs(process))
        return -1;
    g_autoptr(GArray) chunks = jt_process_descriptors(process, "/*/????_??_??_??_??_??_*/????_??_??_??_??_??*.jfr");
    g_autofree char *link = chunks->len ? g_strdup_printf("fd/%d", g_array_index(chunks, int, 0)) : NULL;
    g_autofree char *chunk = link ? jt_process_link(process, link) : NULL;
    g_autofree char *directory = chunk ? g_path_get_dirname(jt_sandbox_inside_root(process, chunk)) : NULL;
    g_auto(JtFd) fd = directory ? jt_sandbox_resolve(process, directory) : -1;
    struct stat about;
    if (fd < 0 || fstat(fd, &about) < 0 || !S_ISDIR(about.st_mode) || about.st_uid != process->status.uid)
        return -1;
    if (path)
        jt_set_text(path, directory);
    return g_steal_fd(&fd);
}

bool jt_records_on_disk(const JtProcess *process)
{
    g_auto(JtFd) repository = jt_own_repository_open(process, NULL);
    return repository >= 0;
}

GPtrArray *jt_own_compilation_logs_open(const JtProcess *process, const GPtrArray *options)
{
    GPtrArray *readers = g_ptr_array_new_with_free_func((GDestroyNotify)jt_jit_reader_free);
    if (!options || !jt_launch_flag(options, "LogCompilation"))
        return readers;
    g_autoptr(GArray) files = jt_process_descriptors(process, "/*");
    for (guint i = 0; i < files->len && readers->len < MOST_LOGS; i++) {
        g_autofree char *link = g_strdup_printf("fd/%d", g_array_index(files, int, i));
        g_autofree char *path = jt_process_link(process, link);
        g_auto(JtFd) fd = jt_sandbox_open_descriptor(process, g_array_index(files, int, i));
        char start[JT_TELLING_BYTES];
        ssize_t count = fd < 0 ? -1 : pread(fd, start, sizeof start, 0);
        /* A thread's file is empty until its buffer first fills. */
        if (count >= 0 && path &&
            (jt_is_logcompilation(start, count) || g_pattern_match_simple("*/hs_c*_pid*.log", path)))
            g_ptr_array_add(readers, jt_logcompilation_new(g_steal_fd(&fd), NULL));
    }
    return readers;
}
