/* ART's SIGQUIT dumps, of Android 7 to 16, out of any text that holds them: traces, logcat, a bugreport. */
#pragma once

#include "core/model/table.h"
#include "core/os/tail.h"

#define JT_ART_MAX_PROCESSES 4096
#define JT_ART_MAX_DUMPS 64 /* for one process; the latest are kept */
#define JT_ART_MAX_FIGURES 64

typedef enum {
    JT_ART_BYTES_WRITTEN,
    JT_ART_WRITES,
    JT_ART_QUERIES,
    JT_ART_SKIPPED,
    JT_ART_FAILED,
    JT_ART_SLEEP_MS,
    JT_ART_WORK_MS,
    JT_ART_FOREIGN_DEX_MARKS,
    JT_ART_ENTRIES_CACHED,
    JT_ART_HOT_SPIKES,
    JT_ART_WAKEUPS,
    JT_ART_COUNTERS,
} JtArtCounter;

typedef struct {
    char *time_text; /* as the device wrote it, or NULL */
    double time;     /* seconds, comparable within one device; NAN if unknown */
    double uptime;   /* of the process, from Android 12 */
    bool has_saver;
    bool ended; /* its end line was seen */
    double counters[JT_ART_COUNTERS];
    JtTable *figures; /* the JIT's, or NULL */
} JtArtDump;

typedef struct {
    int pid; /* 0 if unknown */
    char *name;
    GPtrArray *dumps; /* of JtArtDump, oldest first; never empty */
} JtArtProcess;

typedef struct {
    GPtrArray *processes; /* in the order found; a process never moves */
    GHashTable *by_name;
    bool overflowed;

    /* The block being read. It joins a process at the first sign that it is ART's. */
    bool skipping;
    int pid;
    char *name;
    char *time_text;
    JtArtDump *dump;
} JtArtReader;

/* A reader starts zeroed. Returns whether the line belongs to an ART dump. */
bool jt_art_read_line(JtArtReader *reader, const JtLine *line);
void jt_art_reader_clear(JtArtReader *reader);

/* The dumps of the process with this pid and name, or NULL. */
const JtArtProcess *jt_art_reader_find(const JtArtReader *reader, int pid, const char *name);

static inline const JtArtDump *jt_art_latest_dump(const JtArtProcess *process)
{
    return process->dumps->pdata[process->dumps->len - 1];
}
